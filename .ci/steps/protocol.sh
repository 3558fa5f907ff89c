need_node_tools
npx buf lint
npx buf format --diff --exit-code proto
npx buf breaking proto --against tests/data/frozen/proto
echo "The protocol is lint-free, formatted, and compatible with the released one"
