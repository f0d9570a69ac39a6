export default `
-- body is the very text that was hashed. The other columns are computed from it, so they cannot disagree with it.
CREATE TABLE receipts (
  seq INTEGER PRIMARY KEY,
  body TEXT NOT NULL,
  hash TEXT NOT NULL,
  mac BLOB,
  ts TEXT AS (body ->> 'ts'),
  agent TEXT AS (iif(body ->> 'identity' GLOB 'agent:*', substr(body ->> 'identity', 7), body ->> 'agent')),
  decision TEXT AS (body ->> 'decision'),
  point TEXT AS (body ->> 'point'),
  reason TEXT AS (body ->> 'reason'),
  kind TEXT AS (body ->> 'kind'),
  approval TEXT AS (body ->> 'approval'),
  commit_id TEXT AS (body ->> 'commit'),
  of_seq INTEGER AS (body ->> 'of'),
  facet TEXT AS (concat_ws(' ', agent, decision, point, reason, kind))
) STRICT;
CREATE INDEX receipts_by_facet ON receipts (facet);
CREATE INDEX receipts_by_time ON receipts (ts);
CREATE INDEX receipts_by_approval ON receipts (approval) WHERE approval IS NOT NULL;
CREATE INDEX receipts_by_commit ON receipts (commit_id) WHERE commit_id IS NOT NULL;
CREATE INDEX receipts_by_of ON receipts (of_seq) WHERE of_seq IS NOT NULL;

-- One row for each combination that occurs, so that any mix of filters is a few seeks in one index.
CREATE TABLE facets (
  facet TEXT PRIMARY KEY,
  agent TEXT,
  decision TEXT,
  point TEXT,
  reason TEXT,
  kind TEXT,
  count INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TRIGGER receipts_counted AFTER INSERT ON receipts BEGIN
  INSERT INTO facets VALUES (new.facet, new.agent, new.decision, new.point, new.reason, new.kind, 1)
  ON CONFLICT DO UPDATE SET count = count + 1;
END;

CREATE TRIGGER receipts_no_update BEFORE UPDATE ON receipts BEGIN SELECT raise(ABORT, 'Receipts are append-only.'); END;
CREATE TRIGGER receipts_no_delete BEFORE DELETE ON receipts BEGIN SELECT raise(ABORT, 'Receipts are append-only.'); END;

CREATE TABLE details (seq INTEGER PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE VIRTUAL TABLE details_search USING fts5 (words, content = '', contentless_delete = 1);

CREATE TABLE sink_cursors (sink TEXT PRIMARY KEY, seq INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- Hashes that commits may name, from chains that were set aside.
CREATE TABLE retired_hashes (hash TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
`;
