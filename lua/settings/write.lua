-- Replaces the copy of the live settings.
-- Key: the settings. Arguments: stamp, state, ttl_ms.
-- flags: allow-oom

local key = KEYS[1] .. ':live'
local stamp, state, ttl_ms = unpack(ARGV)

redis.call('HSET', key, 'stamp', stamp, 'state', state)
redis.call('PEXPIRE', key, ttl_ms)
