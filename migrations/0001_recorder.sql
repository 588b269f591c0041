-- One row, by which nodes tell that they share a database.
CREATE TABLE identity (
  only_row BIGINT PRIMARY KEY CHECK (only_row = 1),
  -- Random. A backup that is restored into an empty database keeps it.
  id TEXT NOT NULL,
  -- Rises with each such restore, so that the copy takes over from the original.
  generation BIGINT NOT NULL
);

-- How far each part of Redis has been written here.
CREATE TABLE partitions (
  tag TEXT COLLATE BINARY PRIMARY KEY,
  -- Of the last batch; 0 before the first.
  version BIGINT NOT NULL,
  -- The journal has every batch after this version.
  journal_from BIGINT NOT NULL,
  -- 0 until all that Redis already had has been copied here.
  is_copied BIGINT NOT NULL,
  -- 0 from a load until the changes that it cut in half have been finished.
  is_repaired BIGINT NOT NULL
);

-- Which records the latest batches wrote, so that a Redis which is a little behind needs only those.
CREATE TABLE journal (
  tag TEXT COLLATE BINARY NOT NULL,
  version BIGINT NOT NULL,
  part BIGINT NOT NULL,
  written_at BIGINT NOT NULL,
  -- A JSON list of their names.
  records TEXT NOT NULL,
  PRIMARY KEY (tag, version, part)
);

-- The nonces of changes that are written behind, and that must not be made twice.
CREATE TABLE nonces (
  tag TEXT COLLATE BINARY NOT NULL,
  digest TEXT COLLATE BINARY NOT NULL,
  result TEXT,
  expires_at BIGINT,
  PRIMARY KEY (tag, digest)
);
CREATE INDEX nonces_by_expiry ON nonces (expires_at);
