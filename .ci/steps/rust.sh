cargo test --locked --no-fail-fast

# The trainer, which `cargo test` has built, must write a finite number for each built-in weight.
need_scratch
for rules in domination mission; do
    target/debug/examples/train_search "$rules" "$SCRATCH/weights.txt" --percent 1
    shape='s/-?[0-9]+\.[0-9]{3}/N/g'
    cmp <(sed -E "$shape" "$SCRATCH/weights.txt") \
        <(sed -E "$shape" "crates/risk/src/house/search/$rules.txt")
done
