-- What a list shows of each report. The rows are small, and seq orders them by arrival.
CREATE TABLE reports (
    seq      INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT    NOT NULL UNIQUE,
    created  INTEGER NOT NULL, -- Unix milliseconds
    service  TEXT    NOT NULL,
    incident TEXT    NOT NULL,
    summary  TEXT    NOT NULL, -- JSON

    retry_key    TEXT UNIQUE,  -- the client's idempotency key, if it gave one
    retry_digest INTEGER       -- a hash of the upload that came with it
) STRICT;
CREATE INDEX reports_by_created ON reports (created);
CREATE INDEX reports_by_service ON reports (service);
CREATE INDEX reports_by_incident ON reports (incident);

-- Both blobs are zstd frames; see codec.go.
CREATE TABLE bodies (
    seq    INTEGER PRIMARY KEY REFERENCES reports ON DELETE CASCADE,
    report BLOB NOT NULL,
    detail BLOB NOT NULL
) STRICT;

-- One row for each finding of each report. The service is repeated so that an index can hold it.
CREATE TABLE sightings (
    seq     INTEGER NOT NULL REFERENCES reports ON DELETE CASCADE,
    finding TEXT    NOT NULL,
    kind    TEXT    NOT NULL,
    service TEXT    NOT NULL,
    PRIMARY KEY (seq, finding)
) STRICT, WITHOUT ROWID;
CREATE INDEX sightings_by_finding ON sightings (finding, seq, kind);
CREATE INDEX sightings_by_finding_service ON sightings (finding, service, seq, kind);
CREATE INDEX sightings_by_kind ON sightings (kind, seq);
CREATE INDEX sightings_by_kind_service ON sightings (kind, service, seq);
