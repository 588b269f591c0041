-- Ends a mute or a ban.
-- Key: the user's shard. Result: address, if the ban covered one. Publishes that the user's record has changed.
-- include: lib/guard, lib/nonce, lib/request, lib/shard, lib/user_job
-- include: sanctions/lib/ban_change, sanctions/lib/index, sanctions/lib/restrictions
-- flags: allow-oom

---@class Request
---@field user string
---@field field string
---@field expiry_job string
---@field only_if_over boolean

local shard, user, field = KEYS[1], Request.user, Request.field
local key = Restrictions.key(shard, user)
local stored = redis.call('HGET', key, field)
if Nonce.recall() or Request.only_if_over and Restrictions.in_force(stored) then
  return Reply.ok({})
end

redis.call('HDEL', key, field)
SanctionIndex.remove(shard, user, field)
Changes.note(shard, 'sanctions', user)
UserJob.finish(shard, Request.expiry_job)
BanChange.note(shard, user, field)
Nonce.record('')
Shard.announce(shard, { '!' .. user })
return Reply.ok({ address = stored and cjson.decode(stored).address or nil })
