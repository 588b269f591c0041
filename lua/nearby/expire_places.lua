-- Deletes the records of some places whose time is up.
-- Key: the places. Argument: count. Result: how many it deleted.
-- include: lib/clock, nearby/lib/places
-- flags: allow-oom

local ids = redis.call('ZRANGEBYSCORE', Places.ends, '-inf', Clock.ms, 'LIMIT', 0, ARGV[1])
for _, id in ipairs(ids) do
  Places.delete(id)
end
return #ids
