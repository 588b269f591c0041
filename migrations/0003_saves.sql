CREATE TABLE saves (
  user_id TEXT COLLATE BINARY NOT NULL,
  key TEXT COLLATE BINARY NOT NULL,
  version BIGINT NOT NULL,
  is_public BIGINT NOT NULL,
  -- Of the value.
  bytes BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  -- JSON, as it was written. It is last, so that SQLite can read the other columns without it.
  value TEXT NOT NULL,
  PRIMARY KEY (user_id, key)
);

-- The highest version of any save that a user has deleted. Their new saves start above it.
CREATE TABLE save_deletions (
  user_id TEXT COLLATE BINARY PRIMARY KEY,
  version BIGINT NOT NULL,
  deleted_at BIGINT NOT NULL
);
