#!/bin/sh
# Generates the protocol's types as the package bot/pb, and builds build/bot.
set -eu

protos=$(cd proto && echo risk/v1/*.proto arbiter/v1/play.proto)
packages=$(for proto in $protos; do echo "--go_opt=M$proto=bot/pb"; done)
protoc -I proto --go_out=. --go_opt=module=bot $packages $protos

# Debian's Go libraries are not modules. They are used as long as go.mod requires nothing.
debian=${DEBIAN_GOPATH:-/usr/share/gocode}
if [ -d "$debian/src/google.golang.org/grpc" ] && ! grep -q '^require' go.mod; then
    mkdir -p build/src/bot
    ln -sfn ../../../pb build/src/bot/pb
    export GO111MODULE=off GOPATH="$PWD/build:$debian"
else
    if ! grep -q '^require' go.mod; then
        # The newest gRPC needs the newest Go. Generated code needs its generator's library.
        generator=$(protoc-gen-go --version)
        go mod edit -require=google.golang.org/grpc@v1.59.0 \
            -require="google.golang.org/protobuf@${generator##* }"
    fi
    go mod tidy
fi
go build -buildvcs=false -o build/bot .
