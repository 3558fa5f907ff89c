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

# Installs the linters in package.json.
need_node_tools() {
    [ -d node_modules ] || npm ci --no-audit --no-fund --loglevel=error
}

# Sets SCRATCH to a folder that is removed when the step ends.
need_scratch() {
    SCRATCH=$(mktemp -d)
    trap 'rm -rf "$SCRATCH"' EXIT
}
