-- Stores, in a user's record, the room and the party in which friends can join the user.
-- Key: the user's shard. Arguments: user, room, party ('' for none). Publishes a change for the user's watchers.
-- include: lib/appearance, lib/shard
-- flags: allow-oom

local user, room, party = unpack(ARGV)
local key = KEYS[1] .. ':user:' .. user
local shown = redis.call('HMGET', key, 'room', 'open_party')
if ((shown[1] or '') ~= room or (shown[2] or '') ~= party) and redis.call('EXISTS', key) == 1 then
  redis.call('HSET', key, 'room', room, 'open_party', party)
  Appearance.write(KEYS[1], user)
  Shard.announce(KEYS[1], { '*' .. user })
end
