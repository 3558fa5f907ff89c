# The page: its lint and types, the script that draws the board, and the tests in Chromium.
apt_install chromium fonts-inter fonts-dejavu-core
need_node_tools
for folder in tools/board tests/viewer; do
    npm ci --prefix "$folder" --no-audit --no-fund --loglevel=error
done
need_arbiter

npx eslint eslint.config.js src/web tests/viewer tools/board
npx tsc -p src/web
npx tsc -p tools/board
npm run --prefix tools/board check
npm test --prefix tools/board

npm test --prefix tests/viewer
