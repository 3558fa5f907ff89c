# The binary must install and play with nothing from the checkout but its dependencies' builds: once
# from the packaged crates, and once from a git URL.
apt_install git
need_scratch

# Installs into the folder $1. Unoptimised, the engine builds in a fraction of the time.
install_into() {
    cargo install --locked --debug --quiet --target-dir "$ROOT/target" --root "$@" \
        --config profile.dev.package.arbiter-referee.opt-level=0 \
        --config profile.dev.package.arbiter-risk.opt-level=0
}

check_installed() (
    cd "$1"
    bin/arbiter tournament --games 24 --out cup
    bin/arbiter replay verify cup
    bin/arbiter replay export cup/replays/000001.replay --to game.html
    for language in python typescript go java cpp rust; do
        bin/arbiter new "$language" "$language" >/dev/null
        test -s "$language/bot.toml" -a -s "$language/.gitignore"
    done
    # The Rust starter has the engine's sources, and its manifests fit together.
    diff -r --exclude=tests "$ROOT/crates/risk/src" rust/crates/risk/src
    diff -r "$ROOT/proto" rust/crates/risk/proto
    diff -r "$ROOT/data" rust/crates/risk/data
    cargo tree --quiet --manifest-path rust/Cargo.toml --package arbiter-risk --depth 0
)

cargo package --locked --allow-dirty --no-verify --quiet --package arbiter-referee \
    --package arbiter-risk --package arbiter-game --package arbiter
mkdir "$SCRATCH/sources"
for crate in arbiter arbiter-referee arbiter-risk arbiter-game; do
    id=$(cargo pkgid --package "$crate")
    tar -xzf "target/package/$crate-${id##*[#@]}.crate" -C "$SCRATCH/sources" \
        --strip-components=1 --one-top-level="$crate"
done

# A repository of the files as they are now, committed or not.
git init --quiet "$SCRATCH/sources/git"
git --git-dir="$SCRATCH/sources/git/.git" --work-tree="$ROOT" add --all
git -C "$SCRATCH/sources/git" -c user.name=CI -c user.email= commit --quiet --message "Install this"

cd "$SCRATCH"
# The packaged `arbiter` asks the registry for the others, so their packages stand in for it.
patches=()
for crate in arbiter-referee arbiter-risk arbiter-game; do
    patches+=(--config "patch.crates-io.$crate.path='$SCRATCH/sources/$crate'")
done
cargo update --quiet --manifest-path sources/arbiter/Cargo.toml "${patches[@]}" \
    arbiter-referee arbiter-risk arbiter-game
install_into from-packages --path sources/arbiter "${patches[@]}"
install_into from-git --git "file://$SCRATCH/sources/git" arbiter
rm -rf sources

check_installed from-packages
check_installed from-git
echo "arbiter installs, plays and has every starter, from its packages and from git"
