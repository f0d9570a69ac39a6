export default `
CREATE TABLE approvals (
  id TEXT PRIMARY KEY,
  agent TEXT NOT NULL,
  kind TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('pending', 'approved', 'rejected', 'expired', 'void')),
  held TEXT NOT NULL,
  ending TEXT
) STRICT;
CREATE INDEX approvals_pending ON approvals (state) WHERE state = 'pending';
CREATE INDEX approvals_by_agent ON approvals (agent, kind);

CREATE TABLE reservations (
  agent TEXT NOT NULL,
  key TEXT NOT NULL,
  digest TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('waiting', 'released', 'performing', 'done')),
  receipt INTEGER NOT NULL,
  approval TEXT,
  reply TEXT,
  PRIMARY KEY (agent, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX reservations_open ON reservations (agent) WHERE state <> 'done';
CREATE INDEX reservations_by_approval ON reservations (approval) WHERE approval IS NOT NULL;
`;
