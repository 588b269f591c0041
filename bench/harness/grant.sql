-- For pgbench: the statements that lobbyd sends for one grant with an Idempotency-Key, in their order. They come from
-- `Worker::commit` in src/features/items/grant_queue.rs. Where lobbyd passes a JSON list of rows, this passes one row.
\set user :first_id + random(0, :players - 1)
\set nonce random(1, 9000000000000000000)
\set expires :now + 86400000
\startpipeline
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL idle_in_transaction_session_timeout = '5s';
SET LOCAL lock_timeout = '3s';
\endpipeline
SELECT pg_advisory_xact_lock(:user);
SELECT digest, user_id, answer, created_at, expires_at FROM idempotency_keys WHERE digest = :nonce ORDER BY digest;
SELECT user_id, erased_at FROM erasures WHERE user_id = :user ORDER BY user_id;
SELECT user_id, item, count, entry FROM items WHERE user_id = :user ORDER BY user_id, item \gset
\set count :count + 1
\set entry :entry + 1
INSERT INTO idempotency_keys (digest, user_id, answer, created_at, expires_at)
  VALUES (:nonce, :user, :answer, :now, :expires)
  ON CONFLICT (digest) DO UPDATE SET user_id = excluded.user_id, answer = excluded.answer,
    created_at = excluded.created_at, expires_at = excluded.expires_at;
INSERT INTO items (user_id, item, count, entry) VALUES (:user, 'coins', :count, :entry)
  ON CONFLICT (user_id, item) DO UPDATE SET count = excluded.count, entry = excluded.entry;
INSERT INTO ledger (user_id, number, item, gained, spent, entry_id, source, reason, created_at)
  VALUES (:user, :entry, 'coins', 1, 0, :now_hex || :nonce, 'backend', 'bench', :now)
  ON CONFLICT (user_id, number, item) DO NOTHING;
-- No node has a handler for this kind, so pgbench causes no work after its commit.
INSERT INTO outbox (kind, id, user_id, payload, created_at, due_at, attempts)
  VALUES ('pgbench', :now_hex || :nonce, '', :payload, :now, :now, 0);
COMMIT;
