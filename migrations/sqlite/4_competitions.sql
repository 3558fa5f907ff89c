-- What the organiser has said of an entrant. One without a row is active, and goes by its name.
CREATE TABLE teams (
    name TEXT PRIMARY KEY REFERENCES entrants,
    display_name TEXT NOT NULL,
    -- active, hidden or disqualified.
    status TEXT NOT NULL,
    -- JSON: the other columns of the class list, as pairs of a heading and a value.
    extra_columns TEXT NOT NULL
);

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    entrant TEXT NOT NULL REFERENCES entrants,
    -- The hash of its files.
    version TEXT NOT NULL,
    submitted_at BIGINT NOT NULL,
    -- queued, passed or failed.
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    log TEXT NOT NULL
);

CREATE INDEX submissions_by_entrant ON submissions (entrant, id);

-- Tournaments of unrated games that an entrant has asked for.
CREATE TABLE challenges (
    tournament BIGINT PRIMARY KEY REFERENCES tournaments,
    entrant TEXT NOT NULL REFERENCES entrants
);

-- One row, of JSON: the site's title and announcement, the freeze and the invitation.
CREATE TABLE competition (
    id BIGINT PRIMARY KEY,
    settings TEXT NOT NULL
);
