-- The writes and exports that callers of the API have asked for.
CREATE TABLE audit (
  -- Sorts by started_at.
  entry_id TEXT COLLATE BINARY PRIMARY KEY,
  started_at BIGINT NOT NULL,
  key_name TEXT COLLATE BINARY NOT NULL,
  method TEXT NOT NULL,
  path TEXT NOT NULL,
  operation TEXT COLLATE BINARY NOT NULL,
  user_id TEXT COLLATE BINARY,
  -- A JSON object.
  fields TEXT NOT NULL,
  -- These are null until the request has been answered.
  status BIGINT,
  reason TEXT,
  is_replayed BIGINT
);
CREATE INDEX audit_by_key ON audit (key_name, entry_id);
CREATE INDEX audit_by_operation ON audit (operation, entry_id);
CREATE INDEX audit_by_user ON audit (user_id, entry_id) WHERE user_id IS NOT NULL;
