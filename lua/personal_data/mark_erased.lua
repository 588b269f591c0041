-- Notes that a user was erased, and records the nonce of the request that erased them.
--   <shard>:erased:<id>  when they were erased
-- Key: the user's shard.
-- include: lib/clock, lib/guard, lib/nonce, lib/request
-- flags: allow-oom

---@class Request
---@field user string
---@field ttl_ms integer

Nonce.record('')
redis.call('SET', KEYS[1] .. ':erased:' .. Request.user, Clock.digits(Clock.ms), 'PX', Request.ttl_ms)
Changes.note(KEYS[1], 'erasures', Request.user)
Changes.note(KEYS[1], 'users', Request.user)
return Reply.ok({})
