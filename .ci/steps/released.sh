# The first release's Python and TypeScript libraries and starters, unchanged, with their own tests,
# against today's binary.
apt_install openssl
pip_install "$TOOLS/python" --no-compile -r bots/python/dev-requirements.txt \
    grpcio protobuf gymnasium pettingzoo numpy
need_arbiter
need_scratch

"$TOOLS/python/bin/mypy" --strict tools/rust-api

tar -xzf tests/data/frozen/libraries.tar.gz -C "$SCRATCH"
cd "$SCRATCH"

# The tools' environment may have today's library. This one has the released library ahead of it,
# also for the bots that the tests launch.
python3 -m venv --without-pip venv
python=$SCRATCH/venv/bin/python
site_packages='import site; print(site.getsitepackages()[0])'
{
    echo "$SCRATCH/bots/python"
    "$TOOLS/python/bin/python" -c "$site_packages"
} >"$("$python" -c "$site_packages")/released.pth"
imported=$("$python" -c 'import arbiter_bot; print(arbiter_bot.__file__)')
[[ $imported == "$SCRATCH"/* ]] || { echo "FAILED: Python imports $imported"; exit 1; }
"$python" -m pytest --numprocesses=2 bots/python

# The starter, laid out as the release's `arbiter new typescript` did.
export STARTERS=$SCRATCH/starters
mkdir -p starters/typescript/lib
cp -r bots/starters/typescript/. proto starters/typescript
cp -r bots/typescript starters/typescript/lib/arbiter-bot

npm ci --prefix bots/typescript --no-audit --no-fund --loglevel=error
npm run --prefix bots/typescript build
npm test --prefix bots/typescript
node --test --test-reporter=spec --test-timeout=300000 --test-name-pattern='^typescript$' \
    bots/starters/tests/starters.test.js | tee starter.log
# Node also passes if the pattern matches no test.
grep -q 'typescript won' starter.log

# Both know nothing of talk, and play among seats that offer them truces.
"$ARBITER" tournament --bot "python=$python bots/starters/python/bot.py" --bot starters/typescript \
    --bot house:diplomat --bot house:diplomat --seats 4 --games 4 --seed 1 --time 120+5 \
    --rule talk=true --rule round_limit=15 --out talk --json >talk.json
"$python" - <<'PYTHON'
import json

rows = json.load(open("talk.json"))["standings"]
assert [(row["games"], row["faults"]) for row in rows] == [(4, 0)] * 4, rows
assert sum(row["truces"]["offered"] for row in rows) > 0, rows
PYTHON
