#!/bin/sh
# Runs a throwaway server on 127.0.0.1, in the foreground, for tests and benchmarks:
#   server.sh postgres|s3 FOLDER PORT
# FOLDER keeps its data from one run to the next. The user is `arbiter`, the password or secret
# key `s3cret-pw`, and the bucket is made by its first upload. `s3` takes the next seven ports too.
set -eu
mkdir -p "$2"
cd "$2"
port=$3

case $1 in
postgres)
    for programs in /usr/lib/postgresql/*/bin; do PATH=$programs:$PATH; done
    # PostgreSQL refuses to run as root.
    owner=
    if [ "$(id -u)" -eq 0 ]; then
        chown postgres .
        owner="setpriv --reuid postgres --regid postgres --clear-groups"
    fi
    if [ ! -d data ]; then
        echo s3cret-pw >password
        $owner initdb data -U arbiter --pwfile password -A scram-sha-256 -E UTF8 --no-locale -N
    fi
    exec $owner postgres -D data -h 127.0.0.1 -p "$port" -k ''
    ;;
s3)
    export AWS_ACCESS_KEY_ID=arbiter AWS_SECRET_ACCESS_KEY=s3cret-pw
    exec weed server -dir . -ip 127.0.0.1 -ip.bind 127.0.0.1 -master.telemetry=false \
        -master.peers none -volume.preStopSeconds 0 \
        -master.volumeSizeLimitMB 256 -volume.max 100 -volume.minFreeSpace 0 \
        -s3 -s3.port "$port" -s3.port.grpc $((port + 1)) -s3.port.iceberg 0 \
        -master.port $((port + 2)) -master.port.grpc $((port + 3)) \
        -volume.port $((port + 4)) -volume.port.grpc $((port + 5)) \
        -filer.port $((port + 6)) -filer.port.grpc $((port + 7))
    ;;
esac
