-- How many wait in a queue, and how long a newcomer can expect to. Batched.
-- Key: the queue's bucket. Result: entries; players; the estimate in milliseconds, if there is one.
-- include: lib/batch, lib/clock
-- flags: allow-oom

local HOUR_MS = 3600000

return Batch.each(function(bucket)
  local entries = redis.call('ZCARD', bucket .. ':waiting')
  local players = entries > 0 and entries + redis.call('ZCARD', bucket .. ':followers') or 0
  local wait_ms, noted = string.match(redis.call('HGET', bucket .. ':waits', 'all') or '', '^(%d+) (%d+)$')
  if not noted or noted + HOUR_MS <= Clock.ms then
    return { entries, players, false }
  end
  -- Once matches have stopped coming, the time for which somebody has waited in vain says more.
  local oldest = redis.call('ZRANGE', bucket .. ':waiting', 0, 0, 'WITHSCORES')[2]
  local in_vain_ms = oldest and Clock.ms - math.max(oldest / 1000, noted + 0) or 0
  return { entries, players, math.max(wait_ms + 0, in_vain_ms) }
end)
