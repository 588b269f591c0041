-- Adds an entry of the audit trail, perhaps in place of its earlier form. Batched.
--   <audit>:entries  ZSet, in order of bytes: each entry's JSON, which starts with its id
-- Key: the audit trail. Arguments: the entry, the earlier form or '', the most entries to keep, and for how long.
-- Result: how many of the oldest entries were dropped to make room.
-- A ban or a renewal must work on a full Redis, and the set is bounded.
-- include: lib/batch
-- flags: allow-oom

-- A lowered bound is reached step by step, so that no call is slow.
local MOST_DROPPED = 100

local is_renewed = false

return Batch.each(function(prefix, entry, earlier, max_entries, ttl_ms)
  local key = prefix .. ':entries'
  redis.call('ZADD', key, 0, entry)
  if earlier ~= '' and redis.call('ZREM', key, earlier) == 1 then
    return 0
  end
  if not is_renewed then
    is_renewed = true
    redis.call('PEXPIRE', key, ttl_ms)
  end
  local excess = math.min(redis.call('ZCARD', key) - max_entries, MOST_DROPPED)
  return excess > 0 and redis.call('ZREMRANGEBYRANK', key, 0, excess - 1) or 0
end)
