# A real language model plays some rounds, through llama.cpp. It takes long and needs micromamba,
# so only `.ci/run small-model` runs it. The model shows that the schema holds, and has no strength.
need_scratch
apt_install jq curl
[ -x "$TOOLS/llama/bin/llama-server" ] ||
    micromamba create --quiet --yes --prefix "$TOOLS/llama" --channel conda-forge 'llama.cpp=*=cpu*'
pip_install "$TOOLS/small-model" -r tools/small-model/requirements.txt
"$TOOLS/small-model/bin/mypy" --strict tools/small-model/convert.py
[ -f "$TOOLS/smollm2.gguf" ] || {
    "$TOOLS/small-model/bin/python" tools/small-model/convert.py "$SCRATCH/model.gguf"
    mv "$SCRATCH/model.gguf" "$TOOLS/smollm2.gguf"
}
need_arbiter

port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
# This build is slow with anything but float32.
"$TOOLS/llama/bin/llama-server" --model "$TOOLS/smollm2.gguf" --host 127.0.0.1 --port "$port" \
    --ctx-size 8192 --parallel 1 --seed 1 -fa off -ctk f32 -ctv f32 >"$SCRATCH/server.log" 2>&1 &
server=$!
trap 'kill $server; rm -rf "$SCRATCH"' EXIT
curl --silent --fail --retry 60 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$port/health"

LLM_URL=http://127.0.0.1:$port/v1 "$ARBITER" play 'llm:smollm2 temperature=0.3 max_tokens=1200' \
    house:turtle --seed 1 --rule setup=auto --rule round_limit=4 --out "$SCRATCH/game" --json \
    >"$SCRATCH/game.json"
"$ARBITER" replay verify "$SCRATCH/game"
"$ARBITER" replay show "$SCRATCH/game/replays/000001.replay" --seat 0 | tee "$SCRATCH/told"
jq --exit-status '.seats[0] | debug | .fault == null and .metrics.turns == 4' "$SCRATCH/game.json"

# An order is the model's own if it follows an answer, with no fallback between them.
"$ARBITER" replay export "$SCRATCH/game/replays/000001.replay" --to - --private |
    jq --exit-status '.private_logs[0].remarks | group_by(.decision)
        | map(select(any(.exchange) and all(.note | startswith("A fallback") | not)))
        | length | debug | . >= 2'
