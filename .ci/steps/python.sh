# The pure Python wheel, installed. Also every Python file's lint.
need_scratch
apt_install openssl

venv=$TOOLS/python
generator=$TOOLS/python-generator

pip_install "$generator" --no-compile -r bots/python/generate-requirements.txt
"$generator/bin/python" bots/python/generate.py --check

pip_install "$venv" --no-compile -r bots/python/dev-requirements.txt
"$venv/bin/python" -m pip wheel --quiet --disable-pip-version-check --no-deps -w "$SCRATCH" bots/python
wheel=$(echo "$SCRATCH"/arbiter_bot-*.whl)
pip_install "$venv" --no-compile "$wheel[gymnasium,pettingzoo]"
pip_install "$venv" --force-reinstall --no-deps "$wheel"
need_arbiter

"$venv/bin/ruff" check
"$venv/bin/ruff" format --check
(
    cd bots/python
    "$venv/bin/mypy" --exclude 'sb3.py|tunable' arbiter_bot benchmarks examples generate.py \
        ../starters/python/bot.py
    # These have the same module name as the starter.
    "$venv/bin/mypy" ../stdio/bot.py
    "$venv/bin/mypy" examples/tunable/bot.py
    "$venv/bin/pytest" --numprocesses=2 --ignore=tests/native
)
