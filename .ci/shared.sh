# What every step can use. Steps run in the repository's root, and each works on its own.

ROOT=$PWD
# Whatever a step installs outside the system goes here.
TOOLS=${TOOLS:-$ROOT/.ci/tools}
mkdir -p "$TOOLS"

# Installs those of these Debian packages that are missing.
apt_install() {
    local missing=() package sudo=()
    for package in "$@"; do
        dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" -eq 0 ] || sudo=(sudo)
    [ -e "$TOOLS/apt-updated" ] || { "${sudo[@]}" apt-get update -qq && touch "$TOOLS/apt-updated"; }
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=600 "${missing[@]}" >/dev/null
}

# Sets ARBITER to the binary, built unless the variable names one already. What a step does
# before this is installing, which may be done early.
need_arbiter() {
    [ -z "${INSTALL_ONLY:-}" ] || exit 0
    if [ -z "${ARBITER:-}" ]; then
        # Builds it as the tests do, so that nothing is compiled twice.
        cargo test --locked --quiet --no-run --test cli
        export ARBITER=$ROOT/target/debug/arbiter
    fi
}

# need_ignored_tests FILTER ARGUMENT...: `cargo test ARGUMENT...` has ignored tests that FILTER
# matches. Cargo itself passes when a filter matches nothing, as after a module is renamed.
need_ignored_tests() {
    local listed
    listed=$(cargo test --locked --quiet "${@:2}" -- --ignored --list "$1")
    [[ $listed == *": test"* ]] || { echo "FAILED: no ignored test matches $1"; exit 1; }
}

# Installs the linters in package.json.
need_node_tools() {
    [ -d node_modules ] || npm ci --no-audit --no-fund --loglevel=error
}

# pip_install VENV ARGUMENT...: installs into a virtual environment, which it creates if need be.
pip_install() {
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
    [ -x "$1/bin/python" ] || python3 -m venv "$1"
    "$1/bin/python" -m pip install --quiet --disable-pip-version-check "${@:2}"
}

# Sets SCRATCH to a folder that is removed when the step ends.
need_scratch() {
    SCRATCH=$(mktemp -d)
    trap 'rm -rf "$SCRATCH"' EXIT
}
