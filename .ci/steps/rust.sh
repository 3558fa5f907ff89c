cargo test --locked --no-fail-fast

# The trainer, which `cargo test` has built, must write a finite number for each built-in weight.
need_scratch
shape='s/-?[0-9]+\.[0-9]{3}/N/g'
for network in search:house/search win-chances:luck; do
    for rules in domination mission; do
        target/debug/examples/train "${network%:*}" "$rules" "$SCRATCH/weights.txt" --percent 1
        cmp <(sed -E "$shape" "$SCRATCH/weights.txt") \
            <(sed -E "$shape" "crates/risk/src/${network#*:}/$rules.txt")
    done
done
