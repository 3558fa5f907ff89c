"""Learning agents. `encoding` needs numpy, and `gymnasium` and `pettingzoo` their extras."""
