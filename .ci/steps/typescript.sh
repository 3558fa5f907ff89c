# The TypeScript library: its types, its tests against the real binary, and its package.
apt_install openssl
need_node_tools
need_scratch
quietly=(--no-audit --no-fund --loglevel=error)

npm ci --prefix bots/typescript "${quietly[@]}"
need_arbiter

npx eslint bots
cd bots/typescript
# Packing builds it, which is also the type check.
npm pack --pack-destination "$SCRATCH" --loglevel=error
npm test

# A project that has only the package compiles against its types, and plays.
cp -r ../starters/typescript/{src,tsconfig.json} "$SCRATCH"
cd "$SCRATCH"
echo '{"type": "module"}' >package.json
npm install "${quietly[@]}" ./arbiter-bot-*.tgz
"$ROOT/node_modules/.bin/tsc"
"$ARBITER" check "node dist/main.js" --time 120+5
