import { run } from "arbiter-bot";

import { Strategy } from "./strategy.js";

await run(Strategy, { maxGames: 64 });
