-- Stores, in a user's record, the room in which friends can join the user.
-- Key: the user's shard. Arguments: user, room ('' for none). Publishes a change for the user's watchers.
-- include: lib/appearance, lib/shard
-- flags: allow-oom

local user, room = unpack(ARGV)
local key = KEYS[1] .. ':user:' .. user
if (redis.call('HGET', key, 'room') or '') ~= room and redis.call('EXISTS', key) == 1 then
  redis.call('HSET', key, 'room', room)
  Appearance.write(KEYS[1], user)
  Shard.announce(KEYS[1], { '*' .. user })
end
