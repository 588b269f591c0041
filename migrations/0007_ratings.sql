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
