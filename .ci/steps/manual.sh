# The shell blocks of the README and then the tutorial, run as they are written, in one folder.
pages=(README.md docs/bots.md)
# These build, test or install the project itself, which the rust, package and wheel steps do.
skipped='^(cargo|pip) '
# These go on until a person ends them.
serving='^arbiter (watch|serve|play( .*)? human)( |$)'
# This plays for minutes, so it is stopped at its first report. The rust step tunes to the end.
slow='^arbiter tune '
# After this command the tutorial's reader edits the bot. A Python test holds the page to that file.
before_editing='cp -r mybot oldbot'
edited_bot=$ROOT/bots/python/examples/tutorial_bot.py

apt_install curl python3-venv
need_arbiter
need_scratch
started=
trap '[ -z "$started" ] || stop 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT

mkdir "$SCRATCH/bin" "$SCRATCH/work"
ln -s "$(realpath "$ARBITER")" "$SCRATCH/bin/arbiter"
export PATH=$SCRATCH/bin:$PATH BROWSER=true
output=$SCRATCH/output
cd "$SCRATCH/work"

fail() {
    echo "FAILED: $1"
    exit 1
}

# Prints the commands of a page, one a line, with continued lines joined.
commands_of() {
    sed -nE '/^ *```(sh|bash|shell)$/,/^ *```$/{/```/d; s/^ +//; /^(#|$)/d; p}' "$1" |
        sed -E ':more; /\\$/{N; s/\\\n//; b more}'
}

run_to_end() {
    timeout --foreground 300 bash -euo pipefail -c "$1" </dev/null >"$output" 2>&1
}

# start COMMAND PATTERN: waits until the command prints a match, and sets `match` to it.
start() {
    local deadline=$((SECONDS + 120))
    : >"$output"
    bash -c "exec $1" </dev/null >"$output" 2>&1 &
    started=$!
    until match=$(grep -m1 -oE "$2" "$output"); do
        kill -0 "$started" 2>/dev/null && [ $SECONDS -lt $deadline ] || return 1
        sleep 0.1
    done
}

stop() {
    kill "$started" || return 1
    # Games that are cut short do not exit with 0.
    wait "$started" || true
    started=
}

run_until_serving() {
    start "$1" 'http://127\.0\.0\.1:[0-9]+[^ "]*' &&
        curl --fail --silent --show-error --noproxy '*' --max-time 30 --output /dev/null "$match" &&
        stop
}

run_until_playing() {
    start "$1" '^[1-9][0-9]*/[0-9]+ games' && stop
}

for page in "${pages[@]}"; do
    mapfile -t commands < <(commands_of "$ROOT/$page")
    count=0
    for command in "${commands[@]}"; do
        if [[ $command =~ $skipped ]]; then
            echo "skipped: $command"
            continue
        fi
        run=run_to_end begun=$SECONDS
        [[ ! $command =~ $serving ]] || run=run_until_serving
        [[ ! $command =~ $slow ]] || run=run_until_playing
        $run "$command" || { cat "$output"; fail "$page: $command"; }
        echo "ok, ${run//_/ } in $((SECONDS - begun)) s: $command"
        [ "$command" != "$before_editing" ] || cp "$edited_bot" mybot/bot.py
        count=$((count + 1))
    done
    [ $count -gt 0 ] || fail "$page has no command to run"
done
