-- The BLAKE3 hash of the replay file, in hexadecimal. Empty if no replay was kept, and null in
-- rows from before this column.
ALTER TABLE games ADD COLUMN replay_hash TEXT;
ALTER TABLE voided_games ADD COLUMN replay_hash TEXT;

-- The sum of a hash of each row that was recorded since, voided or not. See src/store/audit.rs.
ALTER TABLE tournaments ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;

-- The first release listed winners even where every seat had forfeited.
UPDATE games SET winners = ',' WHERE faulted = lineup AND winners <> ',';
