"""A bot with no library: arbiter play 'stdio:python3 bot.py' house:random

Each line in is a PlayResponse, and each line out a PlayRequest. Print anything else to stderr.
"""

import json
import sys
from typing import Any

Json = dict[str, Any]


def decide(territories: list[Json], ratio: float, prompt: Json) -> Json:
    view = prompt["view"]
    legal = prompt["legal"]
    armies = view["armies"]
    mine = {t for t, o in enumerate(view["owners"]) if o == view["seat"]}
    if legal["claims"]:
        return {"claim": {"mission": legal["claims"][0]}}
    if legal["trades"]:
        return {"trade": {"cards": legal["trades"][0]["cards"]}}
    if legal["picks"]:
        return {"pick": {"territory": legal["picks"][0]}}
    if deploy := legal.get("deploy"):
        borders = [t for t in mine if not mine.issuperset(territories[t]["neighbours"])]
        strongest = max(borders or mine, key=armies.__getitem__)
        return {"deploy": {"placements": [{"territory": strongest, "armies": deploy["armies"]}]}}
    if move_in := legal.get("move_in"):
        return {"move_in": {"armies": move_in["most"]}}
    partners = {truce["seat"] for truce in prompt.get("diplomacy", {}).get("truces", [])}
    for attack in legal["attacks"]:
        if view["owners"][attack["target"]] in partners:
            continue
        if armies[attack["source"]] > ratio * armies[attack["target"]] + 1:
            return {"attack": {"source": attack["source"], "target": attack["target"], "floor": 1}}
    return {"done": {}}


def talk(prompt: Json) -> Json:
    """More fields for the reply. With `--rule talk=true`, it accepts every offer of a truce."""
    offers = prompt.get("diplomacy", {}).get("offers", [])
    seats = [offer["seat"] for offer in offers if offer["to"] == prompt["view"]["seat"]]
    if not seats:
        return {}
    return {"accept_truce": seats, "say": [{"to": seat, "text": "Agreed."} for seat in seats]}


print(json.dumps({"hello": {"protocol_version": 1}}), flush=True)
for line in sys.stdin:
    updates = json.loads(line).get("updates", {})
    for start in updates.get("starts", []):
        territories = start["game"]["map"]["territories"]
        # From [params] in bot.toml. A bot that is started by a bare command is sent none.
        ratio = start.get("params", {}).get("ratio", 2)
    for prompt in updates.get("prompts", []):
        order = decide(territories, ratio, prompt)
        reply = {"game_id": prompt["game_id"], "decision_id": prompt["decision_id"], "order": order}
        print(json.dumps({"replies": {"replies": [reply | talk(prompt)]}}), flush=True)
print('team 1', file=sys.stderr)
