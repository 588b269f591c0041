-- The guests who have signed in to an account.
CREATE TABLE links (
  guest_id TEXT COLLATE BINARY PRIMARY KEY,
  user_id TEXT COLLATE BINARY NOT NULL,
  -- Whose progress stayed, `guest` or `token`, if both had some.
  kept TEXT,
  -- How far the guest's data has moved: `chosen`, `cleared`, `copied` or `done`.
  stage TEXT NOT NULL,
  linked_at BIGINT NOT NULL
);
CREATE INDEX links_by_user ON links (user_id);
