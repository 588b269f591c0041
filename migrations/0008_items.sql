-- A count that has fallen to 0 keeps its row, so that the user's devices can be told of it.
CREATE TABLE items (
  user_id TEXT COLLATE BINARY NOT NULL,
  item TEXT COLLATE BINARY NOT NULL,
  count BIGINT NOT NULL,
  -- The number of the ledger's entry that last changed it.
  entry BIGINT NOT NULL,
  PRIMARY KEY (user_id, item)
);

-- A row for each item of each entry. A user's `gained` minus `spent` adds up to their `items`.
CREATE TABLE ledger (
  user_id TEXT COLLATE BINARY NOT NULL,
  -- Counts the user's entries from 1.
  number BIGINT NOT NULL,
  item TEXT COLLATE BINARY NOT NULL,
  gained BIGINT NOT NULL,
  spent BIGINT NOT NULL,
  -- Sorts by created_at.
  entry_id TEXT COLLATE BINARY NOT NULL,
  source TEXT COLLATE BINARY NOT NULL,
  reason TEXT,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (user_id, number, item)
);
CREATE INDEX ledger_by_entry ON ledger (entry_id);

-- The sums of the ledger. Backups leave them out, since nodes work them out again.
CREATE TABLE item_flows (
  item TEXT COLLATE BINARY NOT NULL,
  -- Days since 1970, in UTC.
  day BIGINT NOT NULL,
  source TEXT COLLATE BINARY NOT NULL,
  gained BIGINT NOT NULL,
  spent BIGINT NOT NULL,
  PRIMARY KEY (item, day, source)
);

-- The last entry that item_flows has.
CREATE TABLE item_flows_position (
  only_row BIGINT PRIMARY KEY CHECK (only_row = 1),
  entry_id TEXT COLLATE BINARY NOT NULL
);

CREATE TABLE checkins (
  user_id TEXT COLLATE BINARY NOT NULL,
  checkin TEXT COLLATE BINARY NOT NULL,
  -- As 2027-03-28, in the check-in's time zone.
  day TEXT COLLATE BINARY NOT NULL,
  streak BIGINT NOT NULL,
  -- When that day ended, under the settings of the claim.
  ends_at BIGINT NOT NULL,
  claimed_at BIGINT NOT NULL,
  PRIMARY KEY (user_id, checkin, day)
);

-- A quest's progress, or the purchases of a shop's offer, in the last period in which the user had any.
CREATE TABLE counters (
  user_id TEXT COLLATE BINARY NOT NULL,
  -- `quest` or `shop`.
  kind TEXT COLLATE BINARY NOT NULL,
  name TEXT COLLATE BINARY NOT NULL,
  period TEXT NOT NULL,
  ends_at BIGINT,
  count BIGINT NOT NULL,
  is_claimed BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  PRIMARY KEY (user_id, kind, name)
);

CREATE TABLE shop_stock (
  offer TEXT COLLATE BINARY NOT NULL,
  period TEXT COLLATE BINARY NOT NULL,
  sold BIGINT NOT NULL,
  PRIMARY KEY (offer, period)
);

CREATE TABLE draw_pulls (
  user_id TEXT COLLATE BINARY NOT NULL,
  draw TEXT COLLATE BINARY NOT NULL,
  -- Counts the user's pulls of this draw from 1.
  number BIGINT NOT NULL,
  -- JSON.
  reward TEXT NOT NULL,
  -- The pity counter after this pull. 0 if the prize was rare.
  since_rare BIGINT NOT NULL,
  pulled_at BIGINT NOT NULL,
  PRIMARY KEY (user_id, draw, number)
);

-- What may count only once: a shared code, a mail, a season's reward, a friend, or a match.
CREATE TABLE claims (
  -- Empty where the claim is for all of a match's players. Those are deleted after 30 days.
  user_id TEXT COLLATE BINARY NOT NULL,
  kind TEXT COLLATE BINARY NOT NULL,
  subject TEXT COLLATE BINARY NOT NULL,
  claimed_at BIGINT NOT NULL,
  PRIMARY KEY (user_id, kind, subject)
);
CREATE INDEX claims_by_subject ON claims (kind, subject);
-- Without user_id in it, SQLite would prefer the primary key, and read all such claims to prune a few.
CREATE INDEX shared_claims_by_time ON claims (user_id, claimed_at) WHERE user_id = '';

-- A shared code, or many codes for one use each. Those are not stored: they follow from the secret.
CREATE TABLE code_batches (
  -- Sorts by created_at.
  batch_id TEXT COLLATE BINARY PRIMARY KEY,
  -- A shared code as it is compared, or a hyphen and the start that the batch's codes have in common.
  lookup TEXT COLLATE BINARY NOT NULL,
  -- A shared code as it was written.
  code TEXT,
  secret TEXT,
  max_uses BIGINT,
  uses BIGINT NOT NULL,
  -- JSON.
  reward TEXT NOT NULL,
  note TEXT,
  created_at BIGINT NOT NULL,
  expires_at BIGINT,
  withdrawn_at BIGINT
);
CREATE INDEX code_batches_by_lookup ON code_batches (lookup);

CREATE TABLE code_claims (
  batch_id TEXT COLLATE BINARY NOT NULL,
  -- Which code of the batch, or which use of a shared code, from 1.
  number BIGINT NOT NULL,
  -- Null once that user has been erased.
  user_id TEXT COLLATE BINARY,
  claimed_at BIGINT NOT NULL,
  PRIMARY KEY (batch_id, number)
);
CREATE INDEX code_claims_by_user ON code_claims (user_id);

CREATE TABLE mail (
  -- Sorts by created_at.
  mail_id TEXT COLLATE BINARY PRIMARY KEY,
  -- Empty for everybody.
  user_id TEXT COLLATE BINARY NOT NULL,
  source TEXT NOT NULL,
  -- JSON.
  reward TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT,
  body TEXT NOT NULL
);
CREATE INDEX mail_by_user ON mail (user_id, mail_id);
CREATE INDEX mail_by_expiry ON mail (expires_at);

CREATE TABLE trades (
  -- Sorts by created_at.
  trade_id TEXT COLLATE BINARY PRIMARY KEY,
  from_id TEXT COLLATE BINARY NOT NULL,
  to_id TEXT COLLATE BINARY NOT NULL,
  -- JSON: what from_id gives, and what they take.
  give TEXT NOT NULL,
  take TEXT NOT NULL,
  -- `open`, `accepted`, `cancelled` or `declined`.
  state TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
);
CREATE INDEX trades_by_sender ON trades (from_id, trade_id);
CREATE INDEX trades_by_recipient ON trades (to_id, trade_id);
CREATE INDEX trades_by_expiry ON trades (expires_at);
