-- Reads a session, and notes that it was used.
-- Key: the user's shard. Request: user, digest.
-- Result: now; identity, if the session is known; revoked, when the user last was.

local key = KEYS[1] .. ':sessions:' .. Request.user
local identity = string.match(redis.call('HGET', key, Request.digest) or '', '^%d+ (.*)$')
if identity then
  redis.call('HSET', key, Request.digest, Clock.digits(Clock.ms) .. ' ' .. identity)
end
local revoked = tonumber(redis.call('HGET', KEYS[1] .. ':access:' .. Request.user, 'revoked'))
return Reply.ok({ now = Clock.ms, identity = identity, revoked = revoked })
