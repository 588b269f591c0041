-- Reads a session, and notes that it was used.
-- Key: the user's shard. Request: user, digest, address?.
-- Result: now; identity, if the session is known; revoked, when the user last was; ban, if one is in force.

local key = KEYS[1] .. ':sessions:' .. Request.user
local identity = string.match(redis.call('HGET', key, Request.digest) or '', '^%d+ (.*)$')
if identity then
  redis.call('HSET', key, Request.digest, Clock.digits(Clock.ms) .. ' ' .. identity)
  Login.note(nil)
end
local revoked = tonumber(redis.call('HGET', KEYS[1] .. ':access:' .. Request.user, 'revoked'))
return Reply.ok({ now = Clock.ms, identity = identity, revoked = revoked, ban = Standing.ban(KEYS[1], Request.user) })
