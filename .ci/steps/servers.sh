# The tests that need PostgreSQL and an S3 server. Those that restart one start their own.

apt_install postgresql pgbouncer curl bubblewrap
if ! command -v weed >/dev/null; then
    [ -x "$TOOLS/seaweedfs/bin/weed" ] ||
        micromamba create -y -q -p "$TOOLS/seaweedfs" -c conda-forge seaweedfs
    export PATH=$PATH:$TOOLS/seaweedfs/bin
fi

need_arbiter
need_scratch
# PostgreSQL may run as another user.
chmod 755 "$SCRATCH"
port=${FIRST_PORT:-21000}
tests/server.sh postgres "$SCRATCH/postgres" "$port" >"$SCRATCH/postgres.log" 2>&1 &
postgres=$!
tests/server.sh s3 "$SCRATCH/s3" $((port + 1)) >"$SCRATCH/s3.log" 2>&1 &
s3=$!
trap 'kill -INT $postgres || true; kill $s3 || true; wait; rm -rf "$SCRATCH"' EXIT

unset "${!AWS_@}"
export TEST_POSTGRES=postgres://arbiter:s3cret-pw@127.0.0.1:$port/postgres
export AWS_ENDPOINT_URL=http://127.0.0.1:$((port + 1)) NO_PROXY=127.0.0.1
export AWS_ACCESS_KEY_ID=arbiter AWS_SECRET_ACCESS_KEY=s3cret-pw

give_up=$((SECONDS + 120))
until pg_isready -q -d "$TEST_POSTGRES" && curl -s --noproxy '*' -o /dev/null "$AWS_ENDPOINT_URL"; do
    if [ $SECONDS -gt $give_up ] || ! kill -0 $postgres || ! kill -0 $s3; then
        tail "$SCRATCH"/*.log
        exit 1
    fi
    sleep 0.2
done

need_ignored_tests store::tests::servers_ --lib
need_ignored_tests cluster:: --test cli
# They mostly wait for leases to run out, so more run at once than there are cores.
cargo test --locked --no-fail-fast --lib --test cli -- --ignored --test-threads 4 \
    store::tests::servers_ cluster::
