-- The bots that may dial in to `arbiter serve`. None is ever removed, so a name is never reused.
CREATE TABLE entrants (
    name TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    -- In hexadecimal. Empty once the token is revoked.
    token_hash TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- The tournaments that `arbiter serve` runs.
CREATE TABLE hosted (
    tournament BIGINT PRIMARY KEY REFERENCES tournaments,
    -- The most games at once, or 0 if the organiser did not say.
    concurrency BIGINT NOT NULL
);

-- What pruning reads: the replays that are kept, oldest first.
CREATE INDEX games_with_replays ON games (finished_at, tournament, number, attempt, replay_bytes)
WHERE replay_bytes > 0;
