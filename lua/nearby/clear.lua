-- Takes a user's location out of their record.
-- Key: the user's shard. Argument: user. Result: the entry that was there, or nil.
-- include: lib/location
-- flags: allow-oom

local shard, user = KEYS[1], ARGV[1]

local entry = redis.call('HGET', shard .. ':user:' .. user, 'location')
Location.end_of(shard, user, entry)
return entry
