-- The history of live settings. The last row of an entry is in force.
CREATE TABLE setting_changes (
  version BIGINT PRIMARY KEY,
  table_name TEXT COLLATE BINARY NOT NULL,
  name TEXT COLLATE BINARY NOT NULL,
  -- `set`, `disable` or `delete`.
  action TEXT NOT NULL,
  -- The entry as JSON, for `set`.
  value TEXT,
  -- What was in force before, as JSON.
  previous TEXT,
  -- The version that a rollback went back to.
  rollback_to BIGINT,
  changed_by TEXT NOT NULL,
  changed_at BIGINT NOT NULL
);
CREATE INDEX setting_changes_by_entry ON setting_changes (table_name, name, version);
