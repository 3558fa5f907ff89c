-- The same tables as in ../sqlite, where the columns are explained.

CREATE TABLE model_usage (
    tournament BIGINT NOT NULL REFERENCES tournaments,
    entry BIGINT NOT NULL,
    served_as TEXT NOT NULL,
    requests BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    microdollars BIGINT NOT NULL,
    PRIMARY KEY (tournament, entry)
);

CREATE TABLE voided_games (
    tournament BIGINT NOT NULL REFERENCES tournaments,
    number BIGINT NOT NULL,
    attempt BIGINT NOT NULL,
    lineup TEXT NOT NULL,
    map BIGINT NOT NULL,
    outcome BYTEA NOT NULL,
    replay_bytes BIGINT NOT NULL,
    finished_at BIGINT NOT NULL,
    reason TEXT NOT NULL,
    voided_at BIGINT NOT NULL,
    PRIMARY KEY (tournament, number, attempt)
);
