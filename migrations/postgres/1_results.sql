-- The same tables as in ../sqlite, where the columns are explained.

CREATE TABLE tournaments (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    settings TEXT NOT NULL,
    replays TEXT NOT NULL,
    state TEXT NOT NULL,
    target BIGINT NOT NULL,
    scheduled BIGINT NOT NULL DEFAULT 0,
    played BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    arbiter TEXT NOT NULL,
    lead_term BIGINT NOT NULL DEFAULT 0,
    lead_until BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE bots (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    UNIQUE (owner, name, version)
);

CREATE TABLE entries (
    tournament BIGINT NOT NULL REFERENCES tournaments,
    entry BIGINT NOT NULL,
    bot BIGINT NOT NULL REFERENCES bots,
    withdrawn TEXT NOT NULL DEFAULT '',
    withdrawn_at BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (tournament, entry),
    UNIQUE (tournament, bot)
);

CREATE TABLE queue (
    tournament BIGINT NOT NULL,
    number BIGINT NOT NULL,
    lineup TEXT NOT NULL,
    attempt BIGINT NOT NULL DEFAULT 0,
    lease_until BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (tournament, number)
);

CREATE TABLE games (
    tournament BIGINT NOT NULL,
    number BIGINT NOT NULL,
    attempt BIGINT NOT NULL,
    lineup TEXT NOT NULL,
    winners TEXT NOT NULL,
    faulted TEXT NOT NULL,
    ending TEXT NOT NULL,
    map BIGINT NOT NULL,
    outcome BYTEA NOT NULL,
    replay_bytes BIGINT NOT NULL,
    finished_at BIGINT NOT NULL,
    PRIMARY KEY (tournament, number)
);

CREATE INDEX games_played_again ON games (tournament, number) WHERE attempt > 1;
