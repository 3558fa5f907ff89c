need_node_tools
npx buf lint
npx buf format --diff --exit-code proto
for released in tests/data/frozen/proto*/; do
    npx buf breaking proto --against "$released"
done
echo "The protocol is lint-free, formatted, and compatible with each released one"
