-- What each language model has used, in games that count and in those that do not.
CREATE TABLE model_usage (
    tournament BIGINT NOT NULL REFERENCES tournaments,
    entry BIGINT NOT NULL,
    -- The provider's own name for the model, from its first answer.
    served_as TEXT NOT NULL,
    requests BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    -- As counted against a budget: at an assumed price, if the real one is unknown.
    microdollars BIGINT NOT NULL,
    PRIMARY KEY (tournament, entry)
);

-- Games that were taken out of `games`, with the columns that they had there.
CREATE TABLE voided_games (
    tournament BIGINT NOT NULL REFERENCES tournaments,
    number BIGINT NOT NULL,
    attempt BIGINT NOT NULL,
    lineup TEXT NOT NULL,
    map BIGINT NOT NULL,
    outcome BLOB NOT NULL,
    replay_bytes BIGINT NOT NULL,
    finished_at BIGINT NOT NULL,
    reason TEXT NOT NULL,
    voided_at BIGINT NOT NULL,
    PRIMARY KEY (tournament, number, attempt)
);
