CREATE TABLE tournaments (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    -- JSON: everything that decides which games are played, and how.
    settings TEXT NOT NULL,
    -- A folder, relative to the results folder or absolute, or an s3:// URL. Empty for none.
    replays TEXT NOT NULL,
    -- running, paused, cancelled or finished.
    state TEXT NOT NULL,
    -- The games asked for, queued so far, and recorded so far.
    target BIGINT NOT NULL,
    scheduled BIGINT NOT NULL DEFAULT 0,
    played BIGINT NOT NULL DEFAULT 0,
    -- Times are milliseconds since 1970.
    created_at BIGINT NOT NULL,
    -- The version of the arbiter that runs it, which workers must have too.
    arbiter TEXT NOT NULL,
    -- In a shared database: how many arbiters have directed it, and the lease of the last.
    lead_term BIGINT NOT NULL DEFAULT 0,
    lead_until BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE bots (
    id INTEGER PRIMARY KEY,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    UNIQUE (owner, name, version)
);

CREATE TABLE entries (
    tournament BIGINT NOT NULL REFERENCES tournaments,
    -- Line-ups name a bot by this number, from 0.
    entry BIGINT NOT NULL,
    bot BIGINT NOT NULL REFERENCES bots,
    -- Why it was withdrawn, and how many games had been queued by then.
    withdrawn TEXT NOT NULL DEFAULT '',
    withdrawn_at BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (tournament, entry),
    UNIQUE (tournament, bot)
);

-- Games that are due or being played.
CREATE TABLE queue (
    tournament BIGINT NOT NULL,
    number BIGINT NOT NULL,
    -- Entries by seat, as in ",2,0,1,".
    lineup TEXT NOT NULL,
    -- Goes up with each claim. Only the latest attempt can be recorded.
    attempt BIGINT NOT NULL DEFAULT 0,
    lease_until BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (tournament, number)
) WITHOUT ROWID;

CREATE TABLE games (
    tournament BIGINT NOT NULL,
    number BIGINT NOT NULL,
    attempt BIGINT NOT NULL,
    lineup TEXT NOT NULL,
    -- The entries in first place and those that faulted, written as `lineup` is.
    winners TEXT NOT NULL,
    faulted TEXT NOT NULL,
    ending TEXT NOT NULL,
    -- Which of the tournament's maps, from 0.
    map BIGINT NOT NULL,
    -- The protocol's `arbiter.v1.Outcome`.
    outcome BLOB NOT NULL,
    -- 0 if no replay was kept, and -1 once it has been pruned.
    replay_bytes BIGINT NOT NULL,
    finished_at BIGINT NOT NULL,
    PRIMARY KEY (tournament, number)
) WITHOUT ROWID;

CREATE INDEX games_played_again ON games (tournament, number) WHERE attempt > 1;
