-- `migration.py` then moves the corrections to files of their own, and fills these tables.

-- The first known version of the same audio: the recording itself, unless it was retagged or
-- converted from another. Null until it has been looked up.
ALTER TABLE recordings ADD COLUMN origin TEXT;
UPDATE recordings SET origin = recording;
CREATE INDEX recordings_by_origin ON recordings (origin);
CREATE INDEX files_by_recording ON files (recording);
CREATE INDEX former_files_by_recording ON former_files (recording);

CREATE TABLE fingerprints (
    id INTEGER PRIMARY KEY,
    recording TEXT NOT NULL UNIQUE REFERENCES recordings ON DELETE CASCADE,
    seconds REAL NOT NULL,
    checksum TEXT NOT NULL,              -- SHA-256 of the decoded samples; empty if unknown
    frames BLOB NOT NULL
);
CREATE INDEX fingerprints_by_length ON fingerprints (seconds);
CREATE INDEX fingerprints_by_checksum ON fingerprints (checksum);

-- An inverted index, so that finding the same audio takes no longer in a large library.
CREATE TABLE fingerprint_keys (
    key INTEGER NOT NULL,
    seconds REAL NOT NULL,
    fingerprint INTEGER NOT NULL REFERENCES fingerprints ON DELETE CASCADE,
    PRIMARY KEY (key, seconds, fingerprint)
) WITHOUT ROWID;
CREATE INDEX keys_by_fingerprint ON fingerprint_keys (fingerprint);
