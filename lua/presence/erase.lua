-- Deletes a user's record, and takes their name out of the index.
-- lua/app/erase_number.lua announces the erasure.
-- Key: the user's shard. Argument: user.
-- include: lib/appearance, lib/guard, lib/location, presence/lib/name_index
-- flags: allow-oom

local user = ARGV[1]
Location.end_of(KEYS[1], user, redis.call('HGET', KEYS[1] .. ':user:' .. user, 'location'))
redis.call('UNLINK', KEYS[1] .. ':user:' .. user)
Changes.note(KEYS[1], 'users', user)
redis.call('HDEL', Appearance.key(KEYS[1]), user)
NameIndex.set(KEYS[1], user, false)
