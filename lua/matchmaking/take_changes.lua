-- Gives the matcher some of the pool's changes, and forgets them. A matcher that gets no answer reads the whole pool.
-- Key: the queue's bucket. Arguments: node; count.
-- Result: nothing, unless the node holds the queue's lease; else each changed order with the summaries that the pool
-- now has there, the size of the pool, and when the vacancies last changed (rooms/lib/backfill.lua).
-- flags: allow-oom

local node, count = unpack(ARGV)
if redis.call('GET', KEYS[1] .. ':matcher') ~= node then
  return false
end
local changed, waiting, changes = KEYS[1] .. ':changed', KEYS[1] .. ':waiting', {}
for index, order in ipairs(redis.call('ZRANGE', changed, 0, count - 1)) do
  changes[index] = { order, redis.call('ZRANGEBYSCORE', waiting, order, order) }
end
redis.call('ZREMRANGEBYRANK', changed, 0, count - 1)
return { changes, redis.call('ZCARD', waiting), redis.call('GET', KEYS[1] .. ':vacancies-changed') }
