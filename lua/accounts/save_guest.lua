-- Stores a new guest and their session. Their id is new, so nothing is stored under it yet. Batched.
-- Key: the guest's shard. Arguments: guest, digest, identity, name, address (its digest), ttl_ms.
-- Result: when the guest would expire if they left now.
-- include: lib/backlog_limit, lib/batch, lib/clock, accounts/lib/guest, accounts/lib/keys, accounts/lib/login

local now = Clock.digits(Clock.ms)

return Batch.each(function(shard, guest, digest, identity, name, address, ttl_ms)
  local keys = account_keys(shard, guest)
  redis.call('HSET', keys.record, 'name', name, 'address', address, 'since', now)
  redis.call('PEXPIRE', keys.record, Login.NEW_RECORD_TTL_MS)
  redis.call('HSET', keys.sessions, digest, now .. ' ' .. identity)
  redis.call('PEXPIRE', keys.sessions, ttl_ms)
  Changes.note(shard, 'users', guest)
  return Guest.schedule_review(shard, guest, ttl_ms + 0)
end)
