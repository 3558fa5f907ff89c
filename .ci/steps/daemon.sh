# The daemon as a client that has no .proto files sees it, the docs' nginx configuration and
# systemd units, and lints for the fuzz targets.
apt_install systemd nginx-light openssl curl
if ! command -v grpcurl >/dev/null; then
    [ -x "$TOOLS/grpcurl/bin/grpcurl" ] ||
        micromamba create --quiet --yes --prefix "$TOOLS/grpcurl" --channel conda-forge grpcurl
    PATH=$TOOLS/grpcurl/bin:$PATH
fi
need_arbiter
need_scratch

"$ARBITER" serve --data "$SCRATCH/data" --listen 0 >"$SCRATCH/out" 2>"$SCRATCH/log" &
daemon=$!
trap 'kill $daemon 2>/dev/null; wait $daemon; rm -rf "$SCRATCH"' EXIT
until grep -q Listening "$SCRATCH/out"; do
    kill -0 $daemon || { cat "$SCRATCH/log"; exit 1; }
    sleep 0.1
done
address=$(sed 's|.*//||' "$SCRATCH/out")

# expect WORDS ARGUMENT...: grpcurl with these arguments prints WORDS.
expect() {
    local words=$1 output
    shift
    output=$(grpcurl -plaintext -max-time 60 "$@" 2>&1) || true
    [[ $output == *"$words"* ]] || { echo "FAILED: wanted $words in: $output"; exit 1; }
    echo "ok: ${*: -1} gives $words"
}
expect '"SERVING"' "$address" grpc.health.v1.Health/Check
expect '"SERVING"' -d '{"service": "arbiter.v1.PlayService"}' "$address" grpc.health.v1.Health/Check
expect arbiter.v1.AdminService "$address" list
expect 'risk.v1.View view' "$address" describe arbiter.v1.Prompt
expect Unauthenticated "$address" arbiter.v1.AdminService/ListTournaments
TOKEN=$(cat "$SCRATCH/data/admin-token") expect TOURNAMENT_FORMAT_LADDER \
    -expand-headers -H 'authorization: Bearer ${TOKEN}' "$address" arbiter.v1.AdminService/ListTournaments

# A bot sends several MiB through nginx, on one stream.
port=$((${FIRST_PORT:-21000} + 20))
openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost \
    -addext basicConstraints=CA:FALSE -keyout "$SCRATCH/privkey.pem" -out "$SCRATCH/fullchain.pem" 2>/dev/null
{
    echo "daemon off; pid $SCRATCH/nginx.pid; events {} http { access_log $SCRATCH/access.log;"
    for kind in client_body proxy fastcgi uwsgi scgi; do echo "${kind}_temp_path $SCRATCH/$kind;"; done
    sed -n '/^```nginx/,/^```/{/```/d;p}' docs/daemon.md |
        sed "s|443|127.0.0.1:$port|; s|/etc/arbiter|$SCRATCH|; s|127.0.0.1:7700|$address|"
    echo "}"
} >"$SCRATCH/nginx.conf"
/usr/sbin/nginx -e stderr -c "$SCRATCH/nginx.conf" &
nginx=$!
trap 'kill $daemon $nginx 2>/dev/null; wait; rm -rf "$SCRATCH"' EXIT
curl --silent --fail --noproxy '*' --retry 20 --retry-connrefused --cacert "$SCRATCH/fullchain.pem" \
    "https://localhost:$port/api/v1/tournaments" >/dev/null
token=$("$ARBITER" admin --data "$SCRATCH/data" add alice)
note=$(printf '%0100000d' 0)
{
    echo '{"hello": {"protocolVersion": 1}}'
    for _ in $(seq 40); do echo '{"replies": {"replies": [{"gameId": 1, "note": "'"$note"'"}]}}'; done
} | grpcurl -cacert "$SCRATCH/fullchain.pem" -max-time 60 -H "authorization: Bearer $token" -d @ \
    "localhost:$port" arbiter.v1.PlayService/Play >"$SCRATCH/played" 2>&1 || true
grep -q welcome "$SCRATCH/played" && ! grep -E 'RST_STREAM|413|Internal' "$SCRATCH/played" ||
    { echo "FAILED: $(head -c 2000 "$SCRATCH/played")"; exit 1; }
echo "ok: the nginx configuration in docs/daemon.md"

for page in daemon cluster; do
    sed -n '/^```ini/,/^```/{/```/d;p}' "docs/$page.md" |
        sed "s|/usr/local/bin/arbiter|$ARBITER|" >"$SCRATCH/$page.service"
    grep -q ExecStart "$SCRATCH/$page.service"
    report=$(systemd-analyze verify "$SCRATCH/$page.service" 2>&1) ||
        { echo "FAILED: systemd-analyze exited with $?: $report"; exit 1; }
    # An unknown key or a bad value is only a warning. Warnings about other units are not ours.
    [[ $report != *"$page.service"* ]] || { echo "FAILED: $report"; exit 1; }
    echo "ok: the unit in docs/$page.md"
done

cargo fmt --check --manifest-path fuzz/Cargo.toml
cargo clippy --locked --lib --no-default-features --features replay -- --cfg fuzzing -D warnings
