-- Adds an entry of the audit trail, perhaps in place of its earlier form. Batched.
--   <audit>:entries  ZSet, in order of bytes: each entry's JSON, which starts with its id
-- Key: the audit trail. Arguments: the entry, the earlier form or '', the most entries to keep, and for how long.
-- Result: for the first caller, how many of the oldest entries were dropped to make room. For the others, 0.
-- A ban or a renewal must work on a full Redis, and the set is bounded.
-- include: lib/batch
-- flags: allow-oom

-- A lowered bound is reached step by step, so that no call is slow.
local MOST_DROPPED = 100

local key, max_entries, ttl_ms = KEYS[1] .. ':entries', ARGV[3], ARGV[4]
local added, replaced = {}, {}

local results = Batch.each(function(_, entry, earlier)
  added[#added + 1] = '0'
  added[#added + 1] = entry
  replaced[#replaced + 1] = earlier ~= '' and earlier or nil
  return 0
end)

redis.call('ZADD', key, unpack(added))
if not replaced[1] or redis.call('ZREM', key, unpack(replaced)) < #KEYS then
  redis.call('PEXPIRE', key, ttl_ms)
  local excess = math.min(redis.call('ZCARD', key) - max_entries, MOST_DROPPED)
  results[1] = excess > 0 and redis.call('ZREMRANGEBYRANK', key, 0, excess - 1) or 0
end
return results
