-- Ends a user's sessions, and refuses their tokens from before now.
-- Key: the user's shard. Result: revoked, the time. Publishes that the user's record has changed.
-- include: lib/clock, lib/guard, lib/nonce, lib/request, lib/shard, lib/version, accounts/lib/cutoff, accounts/lib/keys
-- flags: allow-oom

---@class Request
---@field user string
---@field ttl_ms integer

local shard, user = KEYS[1], Request.user
local earlier = Nonce.recall()
if earlier then
  return Reply.ok({ revoked = tonumber(earlier) })
end

local keys = account_keys(shard, user)
local previous = tonumber(redis.call('HGET', keys.access, 'revoked')) or 0
local revoked = math.max(Version.after(previous), Cutoff.of(keys.sessions))
redis.call('HSET', keys.access, 'revoked', revoked)
redis.call('PEXPIRE', keys.access, Request.ttl_ms)
redis.call('UNLINK', keys.sessions)
for _, changed in ipairs({ 'revocations', 'user_groups', 'users' }) do
  Changes.note(shard, changed, user)
end
Nonce.record(Clock.digits(revoked))
Shard.announce(shard, { '!' .. user })
return Reply.ok({ revoked = revoked })
