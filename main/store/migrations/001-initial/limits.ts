export default `
CREATE TABLE usage (
  agent_id TEXT NOT NULL,
  day TEXT NOT NULL,
  input_tokens INTEGER NOT NULL,
  output_tokens INTEGER NOT NULL,
  cost_usd REAL,
  PRIMARY KEY (agent_id, day)
) STRICT, WITHOUT ROWID;
CREATE INDEX usage_by_day ON usage (day);

CREATE TABLE accounts (
  agent_id TEXT PRIMARY KEY,
  actions INTEGER NOT NULL,
  minutes REAL NOT NULL,
  reported_usd REAL NOT NULL,
  extra_tokens INTEGER NOT NULL,
  extra_actions INTEGER NOT NULL,
  extra_minutes INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE pause (paused INTEGER PRIMARY KEY CHECK (paused = 1)) STRICT;
`;
