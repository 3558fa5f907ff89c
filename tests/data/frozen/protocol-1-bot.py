"""A bot with no library: arbiter play 'stdio:python3 bot.py' house:random

Each line in is a PlayResponse, and each line out a PlayRequest. Print anything else to stderr.
"""

import json
import sys
from typing import Any

Json = dict[str, Any]


def decide(territories: list[Json], view: Json, legal: Json) -> Json:
    armies, mine = view["armies"], {t for t, o in enumerate(view["owners"]) if o == view["seat"]}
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
    for attack in legal["attacks"]:
        if armies[attack["source"]] > 2 * armies[attack["target"]] + 1:
            return {"attack": {"source": attack["source"], "target": attack["target"], "floor": 1}}
    return {"done": {}}


print(json.dumps({"hello": {"protocol_version": 1}}), flush=True)
for line in sys.stdin:
    updates = json.loads(line).get("updates", {})
    for start in updates.get("starts", []):
        territories = start["game"]["map"]["territories"]
    for prompt in updates.get("prompts", []):
        order = decide(territories, prompt["view"], prompt["legal"])
        reply = {"game_id": prompt["game_id"], "decision_id": prompt["decision_id"], "order": order}
        print(json.dumps({"replies": {"replies": [reply]}}), flush=True)
