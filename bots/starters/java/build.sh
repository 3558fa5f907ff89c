#!/bin/sh
# Gathers the libraries and the protocol in build/lib, and compiles src/ into build/classes.
set -eu

debian=${DEBIAN_JARS:-/usr/share/java}
debian_jars="grpc-api grpc-context grpc-core grpc-netty grpc-protobuf grpc-protobuf-lite grpc-stub
    protobuf guava gson perfmark-api netty-buffer netty-codec netty-codec-http netty-codec-http2
    netty-codec-socks netty-common netty-handler netty-handler-proxy netty-resolver netty-transport
    netty-transport-native-unix-common netty-tcnative"

link_debian_jars() {
    for jar in $debian_jars; do
        [ -e "$debian/$jar.jar" ] || return 1
    done
    for jar in $debian_jars; do
        ln -s "$debian/$jar.jar" build/lib/
    done
    # Debian's Netty has TLS only through this library, which it loads only under this name.
    cp /usr/lib/*/jni/libnetty-tcnative.so build/lib/libnetty_tcnative.so
}

fetch_jars() {
    if ! command -v mvn >/dev/null; then
        echo "gRPC for Java is missing. Install Maven, which will fetch it, or on Debian:"
        echo "apt install libgrpc-java libprotobuf-java libnetty-java libguava-java" \
            "libgoogle-gson-java libperfmark-java libnetty-tcnative-java"
        exit 1
    fi
    # Generated code needs the library of its own release: protoc 25.1 has 3.25.1, 29.3 has 4.29.3.
    release=$(protoc --version | cut -d ' ' -f 2)
    case $release in
        3.*) version=$release ;;
        2[1-5].*) version=3.$release ;;
        *) version=4.$release ;;
    esac
    mvn --batch-mode --quiet dependency:copy-dependencies \
        -DoutputDirectory=build/lib -Dprotobuf.version="$version"
}

protocol=build/lib/protocol.jar
if [ ! -e $protocol ] || [ -n "$(find proto pom.xml build.sh -newer $protocol)" ]; then
    rm -rf build/lib build/generated build/protocol
    mkdir -p build/lib build/generated
    link_debian_jars || fetch_jars
    protoc -I proto --java_out=build/generated proto/risk/v1/*.proto proto/arbiter/v1/play.proto
    javac -encoding UTF-8 -cp 'build/lib/*' -d build/protocol build/generated/*/v1/*.java
    jar cf $protocol -C build/protocol .
fi
rm -rf build/classes
javac -encoding UTF-8 -cp 'build/lib/*' -sourcepath src -d build/classes src/*.java
