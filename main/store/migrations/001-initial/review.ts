export default `
CREATE TABLE gates (
  approval TEXT NOT NULL,
  name TEXT NOT NULL,
  command TEXT NOT NULL,
  result TEXT NOT NULL,
  PRIMARY KEY (approval, name)
) STRICT;

CREATE TABLE reports (
  agent TEXT NOT NULL,
  snapshot TEXT NOT NULL,
  report TEXT NOT NULL,
  UNIQUE (agent, snapshot)
) STRICT;

CREATE TABLE notes (
  id TEXT PRIMARY KEY,
  repo TEXT NOT NULL,
  maker TEXT NOT NULL,
  approval TEXT NOT NULL,
  text TEXT NOT NULL,
  sources TEXT NOT NULL
) STRICT;
CREATE VIRTUAL TABLE notes_search USING fts5 (id UNINDEXED, text, tokenize = 'porter unicode61');
`;
