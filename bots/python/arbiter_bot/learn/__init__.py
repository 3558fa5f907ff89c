"""Learning agents. `encoding` needs numpy; `gymnasium`, `pettingzoo` and `sb3` are extras."""
