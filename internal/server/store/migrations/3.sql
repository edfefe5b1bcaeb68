ALTER TABLE reports ADD COLUMN release TEXT NOT NULL DEFAULT '';
CREATE INDEX reports_by_release ON reports (release);

-- What package history needs of each report, so that it need not unpack them. See observations.go.
CREATE TABLE observations (
    seq  INTEGER PRIMARY KEY REFERENCES reports ON DELETE CASCADE,
    body BLOB NOT NULL
) STRICT;
