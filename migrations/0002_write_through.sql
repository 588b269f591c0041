-- The answers to recent writes, so that a repeated request changes nothing.
CREATE TABLE idempotency_keys (
  -- Of the request's nonce or Idempotency-Key.
  digest TEXT COLLATE BINARY PRIMARY KEY,
  -- Whose data the write changed. It and the answer are null once that user has been erased.
  user_id TEXT COLLATE BINARY,
  -- JSON.
  answer TEXT,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
);
CREATE INDEX idempotency_keys_by_user ON idempotency_keys (user_id);
CREATE INDEX idempotency_keys_by_expiry ON idempotency_keys (expires_at);

-- Work outside the database that committed transactions still need.
CREATE TABLE outbox (
  kind TEXT COLLATE BINARY NOT NULL,
  -- Sorts by age.
  id TEXT COLLATE BINARY NOT NULL,
  user_id TEXT COLLATE BINARY NOT NULL,
  -- JSON.
  payload TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  -- When a node may next claim it: the end of a lease, or of the wait after a failure.
  due_at BIGINT NOT NULL,
  -- How often it has been claimed. A node whose claim was not the last can no longer change the row.
  attempts BIGINT NOT NULL,
  PRIMARY KEY (kind, id)
);
CREATE INDEX outbox_by_due ON outbox (kind, due_at);
CREATE INDEX outbox_by_user ON outbox (user_id);
