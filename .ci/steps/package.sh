# The packaged crate must build and play with nothing from the checkout but its dependencies' builds.
need_scratch
cargo package --locked --allow-dirty --no-verify --quiet
tar -xzf target/package/arbiter-*.crate -C "$SCRATCH" --strip-components=1 --one-top-level=crate
cd "$SCRATCH"
cargo install --locked --debug --quiet --path crate --root installed --target-dir "$ROOT/target" \
    --config profile.dev.package.arbiter.opt-level=0
rm -rf crate

installed/bin/arbiter tournament --games 48 --out cup
installed/bin/arbiter replay verify cup
installed/bin/arbiter replay export cup/replays/000001.replay --to game.html
for language in python typescript go java cpp rust; do
    installed/bin/arbiter new "$language" "packaged/$language" >/dev/null
    test -s "packaged/$language/bot.toml" -a -s "packaged/$language/.gitignore"
done
echo "The packaged crate installs, plays and has every starter"
