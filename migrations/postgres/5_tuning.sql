-- JSON: the first entry's parameters in this game. Empty if they are its usual ones.
ALTER TABLE queue ADD COLUMN params TEXT NOT NULL DEFAULT '';
