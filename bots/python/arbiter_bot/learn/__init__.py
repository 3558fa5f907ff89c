"""Learning agents. `encoding` needs numpy; `gymnasium` and `pettingzoo` need those extras."""
