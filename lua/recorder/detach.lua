-- Deletes what ties a partition, or the format's keys, to a database.
-- Key: a partition, or the format version.
-- include: lib/clock
-- flags: allow-oom

-- If nodes come back to the same database, this version shows that Redis is the newer of the two.
local database, status = unpack(redis.call('HMGET', KEYS[1] .. ':sql', 'database', 'status'))
if database and status ~= 'loading' then
  redis.call('SET', KEYS[1] .. ':sql:detached', database .. ' ' .. Clock.digits(Clock.us))
end
redis.call('UNLINK', KEYS[1] .. ':sql', KEYS[1] .. ':sql:changed', KEYS[1] .. ':database', KEYS[1] .. ':attached')
