CREATE TABLE card_fields (
  shard BIGINT NOT NULL,
  field TEXT COLLATE BINARY NOT NULL,
  min BIGINT,
  bits BIGINT,
  highest BIGINT,
  initial BIGINT,
  PRIMARY KEY (shard, field)
);

CREATE TABLE unnamed_cards (
  shard BIGINT NOT NULL,
  digest TEXT COLLATE BINARY NOT NULL,
  field TEXT COLLATE BINARY NOT NULL,
  value BIGINT,
  initial BIGINT,
  PRIMARY KEY (shard, digest, field)
);

CREATE TABLE cards (
  user_id TEXT COLLATE BINARY NOT NULL,
  field TEXT COLLATE BINARY NOT NULL,
  value BIGINT,
  initial BIGINT,
  PRIMARY KEY (user_id, field)
);

CREATE TABLE reports (
  report_id TEXT COLLATE BINARY PRIMARY KEY,
  position BIGINT,
  messages TEXT,
  filed_at BIGINT,
  by_id TEXT,
  by_name TEXT,
  user_id TEXT,
  user_name TEXT,
  reason TEXT,
  channel TEXT,
  target TEXT,
  source TEXT
);
CREATE INDEX reports_by_position ON reports (position);

CREATE TABLE deleted_messages (
  digest TEXT COLLATE BINARY PRIMARY KEY,
  deleted_at BIGINT
);
CREATE INDEX deleted_messages_by_time ON deleted_messages (deleted_at);

CREATE TABLE moderation_log (
  position BIGINT PRIMARY KEY,
  logged_us BIGINT,
  previous_us BIGINT,
  entry TEXT,
  logged_at BIGINT,
  action TEXT,
  by_id TEXT,
  user_id TEXT
);
CREATE INDEX moderation_log_by_time ON moderation_log (logged_at);

CREATE TABLE jobs (
  job_id TEXT COLLATE BINARY PRIMARY KEY,
  task TEXT,
  due_at BIGINT,
  user_id TEXT,
  is_listed BIGINT,
  kind TEXT
);

CREATE TABLE matches (
  match_id TEXT COLLATE BINARY PRIMARY KEY,
  room_id TEXT,
  bucket TEXT,
  started_at BIGINT,
  finished_at BIGINT,
  is_late BIGINT,
  result TEXT,
  host_id TEXT COLLATE BINARY,
  host_result TEXT,
  queue TEXT,
  region TEXT,
  rating TEXT,
  -- JSON. Only teams' places, so that it names no user.
  ranks TEXT
);
CREATE INDEX matches_by_time ON matches (finished_at, match_id);
CREATE INDEX matches_by_bucket ON matches (bucket, finished_at, match_id);
CREATE INDEX matches_by_host ON matches (host_id) WHERE host_id IS NOT NULL;

CREATE TABLE match_players (
  match_id TEXT COLLATE BINARY NOT NULL,
  user_id TEXT COLLATE BINARY NOT NULL,
  team TEXT,
  has_left BIGINT,
  -- A copy of the match's, so that one index has each user's matches in order.
  finished_at BIGINT,
  role TEXT,
  place BIGINT,
  is_deserter BIGINT,
  is_substitute BIGINT,
  rating_before BIGINT,
  rating_after BIGINT,
  PRIMARY KEY (match_id, user_id)
);
CREATE INDEX match_players_by_user ON match_players (user_id, finished_at, match_id);
