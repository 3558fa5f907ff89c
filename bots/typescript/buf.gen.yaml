version: v2
clean: true
plugins:
  - local: protoc-gen-ts_proto
    out: generated
    strategy: all
    opt:
      - importSuffix=.js
      - outputServices=grpc-js
      - outputJsonMethods=false
      - outputPartialMethods=false
      - enumsAsLiterals=true
      - removeEnumPrefix=true
      - unrecognizedEnum=false
      - exportCommonSymbols=false
