CXX = c++
CXXFLAGS ?= -O2 -Wall -Wextra
LIBRARIES = grpc++ protobuf

PROTOS = $(wildcard proto/risk/v1/*.proto) proto/arbiter/v1/play.proto
GENERATED = $(PROTOS:proto/%.proto=build/pb/%.pb) build/pb/arbiter/v1/play.grpc.pb
OBJECTS = $(patsubst %.cc,build/%.o,$(wildcard *.cc)) $(GENERATED:=.o)
INCLUDES := -isystem build/pb $(shell pkg-config --cflags $(LIBRARIES))

build/bot: $(OBJECTS)
	$(CXX) $(LDFLAGS) -o $@ $^ $(shell pkg-config --libs $(LIBRARIES))

build/%.o: %.cc $(wildcard *.h) build/pb/generated
	$(CXX) -std=c++17 $(CXXFLAGS) $(INCLUDES) -c -o $@ $<

$(GENERATED:=.o): %.o: build/pb/generated
	$(CXX) -std=c++17 $(CXXFLAGS) -w $(INCLUDES) -c -o $@ $*.cc

build/pb/generated: $(PROTOS)
	@pkg-config --exists $(LIBRARIES) || { \
	  echo 'gRPC is missing: `apt install libgrpc++-dev libprotobuf-dev`, or `brew install grpc`'; \
	  exit 1; }
	mkdir -p build/pb
	protoc -I proto --cpp_out=build/pb --grpc_out=build/pb \
	  --plugin=protoc-gen-grpc="$$(command -v grpc_cpp_plugin)" $(PROTOS)
	touch $@
