CREATE TABLE users (
  user_id TEXT COLLATE BINARY PRIMARY KEY,
  name TEXT,
  folded_name TEXT COLLATE BINARY,
  seen_at BIGINT,
  named_at BIGINT,
  created_at BIGINT,
  owns_data BIGINT,
  session TEXT
);
CREATE INDEX users_by_name ON users (folded_name, user_id);

CREATE TABLE erasures (
  user_id TEXT COLLATE BINARY PRIMARY KEY,
  erased_at BIGINT,
  expires_at BIGINT
);
CREATE INDEX erasures_by_expiry ON erasures (expires_at);

CREATE TABLE revocations (
  user_id TEXT COLLATE BINARY PRIMARY KEY,
  revoked_at BIGINT,
  expires_at BIGINT
);
CREATE INDEX revocations_by_expiry ON revocations (expires_at);

CREATE TABLE user_groups (
  user_id TEXT COLLATE BINARY NOT NULL,
  group_name TEXT COLLATE BINARY NOT NULL,
  is_member BIGINT,
  changed_at BIGINT,
  expires_at BIGINT,
  PRIMARY KEY (user_id, group_name)
);
CREATE INDEX user_groups_by_expiry ON user_groups (expires_at);

CREATE TABLE user_settings (
  user_id TEXT COLLATE BINARY PRIMARY KEY,
  name TEXT,
  status TEXT,
  status_text TEXT,
  whispers TEXT,
  invitations TEXT,
  requests TEXT,
  presence TEXT
);

CREATE TABLE relations (
  user_id TEXT COLLATE BINARY NOT NULL,
  kind TEXT COLLATE BINARY NOT NULL,
  other_id TEXT COLLATE BINARY NOT NULL,
  at BIGINT,
  PRIMARY KEY (user_id, kind, other_id)
);
CREATE INDEX blocks_by_other ON relations (other_id) WHERE kind = 'block';
CREATE INDEX requests_by_expiry ON relations (at) WHERE kind IN ('incoming', 'outgoing');

CREATE TABLE sanctions (
  user_id TEXT COLLATE BINARY NOT NULL,
  kind TEXT COLLATE BINARY NOT NULL,
  channel TEXT COLLATE BINARY NOT NULL,
  name TEXT,
  by_id TEXT,
  by_name TEXT,
  reason TEXT,
  is_reason_shown BIGINT,
  imposed_at BIGINT,
  ends_at BIGINT,
  address TEXT,
  guest_created_at BIGINT,
  PRIMARY KEY (user_id, kind, channel)
);

CREATE TABLE boards (
  board TEXT COLLATE BINARY PRIMARY KEY,
  best TEXT
);

CREATE TABLE board_periods (
  board TEXT COLLATE BINARY NOT NULL,
  period TEXT COLLATE BINARY NOT NULL,
  starts_at BIGINT,
  is_reported BIGINT,
  PRIMARY KEY (board, period)
);

CREATE TABLE scores (
  board TEXT COLLATE BINARY NOT NULL,
  period TEXT COLLATE BINARY NOT NULL,
  user_id TEXT COLLATE BINARY NOT NULL,
  score BIGINT,
  tie_break BIGINT,
  name TEXT,
  guild TEXT,
  is_own_name BIGINT,
  PRIMARY KEY (board, period, user_id)
);
