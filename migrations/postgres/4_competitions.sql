-- The same tables as in ../sqlite, where the columns are explained.

CREATE TABLE teams (
    name TEXT PRIMARY KEY REFERENCES entrants,
    display_name TEXT NOT NULL,
    status TEXT NOT NULL,
    extra_columns TEXT NOT NULL
);

CREATE TABLE submissions (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    entrant TEXT NOT NULL REFERENCES entrants,
    version TEXT NOT NULL,
    submitted_at BIGINT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    log TEXT NOT NULL
);

CREATE INDEX submissions_by_entrant ON submissions (entrant, id);

CREATE TABLE challenges (
    tournament BIGINT PRIMARY KEY REFERENCES tournaments,
    entrant TEXT NOT NULL REFERENCES entrants
);

CREATE TABLE competition (
    id BIGINT PRIMARY KEY,
    settings TEXT NOT NULL
);
