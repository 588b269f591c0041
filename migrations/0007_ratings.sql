CREATE TABLE ratings (
  user_id TEXT COLLATE BINARY NOT NULL,
  rating TEXT COLLATE BINARY NOT NULL,
  -- In thousandths, and as they were at changed_at.
  value_milli BIGINT NOT NULL,
  deviation_milli BIGINT NOT NULL,
  matches BIGINT NOT NULL,
  changed_at BIGINT NOT NULL,
  PRIMARY KEY (user_id, rating)
);

ALTER TABLE matches ADD COLUMN queue TEXT;
ALTER TABLE matches ADD COLUMN region TEXT;
ALTER TABLE matches ADD COLUMN rating TEXT;
-- JSON. Only teams' places, so that it names no user.
ALTER TABLE matches ADD COLUMN ranks TEXT;
DROP INDEX matches_by_time;
CREATE INDEX matches_by_time ON matches (finished_at, match_id);
CREATE INDEX matches_by_bucket ON matches (bucket, finished_at, match_id);

-- A copy of the match's, so that one index has each user's matches in order.
ALTER TABLE match_players ADD COLUMN finished_at BIGINT;
ALTER TABLE match_players ADD COLUMN role TEXT;
ALTER TABLE match_players ADD COLUMN place BIGINT;
ALTER TABLE match_players ADD COLUMN is_deserter BIGINT;
ALTER TABLE match_players ADD COLUMN is_substitute BIGINT;
ALTER TABLE match_players ADD COLUMN rating_before BIGINT;
ALTER TABLE match_players ADD COLUMN rating_after BIGINT;
UPDATE match_players
SET finished_at = (SELECT matches.finished_at FROM matches WHERE matches.match_id = match_players.match_id);
DROP INDEX match_players_by_user;
CREATE INDEX match_players_by_user ON match_players (user_id, finished_at, match_id);
