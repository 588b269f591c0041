-- Reads the copy of the live settings, and keeps it.
-- Key: the settings; <prefix>:live is a Hash of `stamp` and `state`. Arguments: stamp, ttl_ms.
-- Result: nothing without a copy, an empty text if the copy has this stamp, or else its state.
-- flags: allow-oom

local key = KEYS[1] .. ':live'
local stamp, ttl_ms = unpack(ARGV)

redis.call('PEXPIRE', key, ttl_ms)
return redis.call('HGET', key, 'stamp') == stamp and '' or redis.call('HGET', key, 'state')
