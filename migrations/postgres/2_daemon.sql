-- The same tables as in ../sqlite, where the columns are explained.

CREATE TABLE entrants (
    name TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    token_hash TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE hosted (
    tournament BIGINT PRIMARY KEY REFERENCES tournaments,
    concurrency BIGINT NOT NULL
);

CREATE INDEX games_with_replays ON games (finished_at, tournament, number, attempt, replay_bytes)
WHERE replay_bytes > 0;
