CREATE TABLE guilds (
  guild_id TEXT COLLATE BINARY PRIMARY KEY,
  name TEXT NOT NULL,
  -- What a search compares.
  folded_name TEXT COLLATE BINARY NOT NULL,
  -- What the name looks like in lower case, and as it is written. No two guilds share either.
  lower_key TEXT COLLATE BINARY NOT NULL,
  written_key TEXT COLLATE BINARY NOT NULL,
  tag TEXT NOT NULL,
  folded_tag TEXT COLLATE BINARY NOT NULL,
  notice TEXT,
  notice_by TEXT COLLATE BINARY,
  meta TEXT NOT NULL,
  -- `open`, `apply` or `invite`.
  join_rule TEXT NOT NULL,
  created_at BIGINT NOT NULL
);
CREATE INDEX guilds_by_name ON guilds (folded_name);
CREATE INDEX guilds_by_lower_key ON guilds (lower_key);
CREATE INDEX guilds_by_written_key ON guilds (written_key);
CREATE INDEX guilds_by_notice_author ON guilds (notice_by);

CREATE TABLE guild_members (
  user_id TEXT COLLATE BINARY PRIMARY KEY,
  guild_id TEXT COLLATE BINARY NOT NULL,
  -- `leader`, `officer` or `member`.
  role TEXT COLLATE BINARY NOT NULL,
  -- A copy from guild_sanctions, so that Redis can be loaded from this table alone.
  muted_until BIGINT,
  joined_at BIGINT NOT NULL
);
CREATE INDEX guild_members_by_guild ON guild_members (guild_id, role);

CREATE TABLE guild_requests (
  guild_id TEXT COLLATE BINARY NOT NULL,
  user_id TEXT COLLATE BINARY NOT NULL,
  -- `application` or `invitation`.
  kind TEXT COLLATE BINARY NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (guild_id, user_id)
);
CREATE INDEX guild_requests_by_user ON guild_requests (user_id);
CREATE INDEX guild_requests_by_expiry ON guild_requests (expires_at);

-- They outlast the membership, so that leaving and joining again ends no mute.
CREATE TABLE guild_sanctions (
  guild_id TEXT COLLATE BINARY NOT NULL,
  user_id TEXT COLLATE BINARY NOT NULL,
  -- `mute` or `kick`.
  kind TEXT COLLATE BINARY NOT NULL,
  imposed_at BIGINT NOT NULL,
  ends_at BIGINT NOT NULL,
  PRIMARY KEY (guild_id, user_id, kind)
);
CREATE INDEX guild_sanctions_by_user ON guild_sanctions (user_id);
CREATE INDEX guild_sanctions_by_end ON guild_sanctions (ends_at);

CREATE TABLE guild_log (
  guild_id TEXT COLLATE BINARY NOT NULL,
  -- Counts the guild's entries from 1.
  number BIGINT NOT NULL,
  action TEXT NOT NULL,
  by_id TEXT COLLATE BINARY,
  user_id TEXT COLLATE BINARY,
  role TEXT,
  ends_at BIGINT,
  reason TEXT,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (guild_id, number)
);
CREATE INDEX guild_log_by_actor ON guild_log (by_id);
CREATE INDEX guild_log_by_user ON guild_log (user_id);
