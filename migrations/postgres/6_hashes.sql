ALTER TABLE games ADD COLUMN replay_hash TEXT;
ALTER TABLE voided_games ADD COLUMN replay_hash TEXT;
ALTER TABLE tournaments ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
UPDATE games SET winners = ',' WHERE faulted = lineup AND winners <> ',';
