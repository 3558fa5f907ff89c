# Other systems than this one: Linux on arm64 under an emulator, and a type check for macOS. It
# takes long and needs micromamba, so only `.ci/run cross` runs it.
apt_install qemu-user libc6-arm64-cross
pip_install "$TOOLS/zig" -r tools/wheel/requirements.txt
need_arbiter
need_scratch

# rustup may be unable to add a target, so the compiler and its targets come from conda-forge, in
# a version for which it has both.
version=1.94
[ -x "$TOOLS/cross/bin/cargo" ] || micromamba create --quiet --yes --prefix "$TOOLS/cross" \
    --channel conda-forge rust{,-std-aarch64-apple-darwin,-std-aarch64-unknown-linux-gnu}="$version"
export PATH=$TOOLS/cross/bin:$TOOLS/zig/bin:$PATH CARGO_TARGET_DIR=$ROOT/target/cross
export CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false

cargo-zigbuild build --locked --quiet --ignore-rust-version --bin arbiter --target aarch64-unknown-linux-gnu.2.17
on_arm=(qemu-aarch64 -L /usr/aarch64-linux-gnu "$CARGO_TARGET_DIR/aarch64-unknown-linux-gnu/debug/arbiter")
games=(tournament --games 12 --seed 1 --bot house:strategist --bot house:raider --bot house:random)
"${on_arm[@]}" "${games[@]}" --out "$SCRATCH/arm"
"$ARBITER" "${games[@]}" --out "$SCRATCH/here" >/dev/null
"$ARBITER" replay verify "$SCRATCH/arm"
diff <("$ARBITER" replay export "$SCRATCH/arm" --to -) <("$ARBITER" replay export "$SCRATCH/here" --to -)

PYO3_NO_PYTHON=1 cargo-zigbuild check --locked --quiet --ignore-rust-version --workspace --target aarch64-apple-darwin
echo "arm64 plays the same games, and the code compiles for macOS"
