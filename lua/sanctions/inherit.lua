-- Gives an account a sanction of its guest's, unless it has one of that kind that lasts as long.
-- Key: the account's shard. Publishes that the account's record has changed.
-- include: lib/changes, lib/clock, lib/guard, lib/request, lib/shard, lib/user_job, sanctions/lib/index
-- include: sanctions/lib/ban_change, sanctions/lib/restrictions
-- flags: allow-oom

---@class Request
---@field user string
---@field name string
---@field field string
---@field expiry_job string
---@field stored string the guest's sanction
---@field channel? string
---@field unseat_job? string

local shard, user, field = KEYS[1], Request.user, Request.field
local key = Restrictions.key(shard, user)
local sanction, own = Restrictions.in_force(Request.stored), Restrictions.in_force(redis.call('HGET', key, field))
if not sanction or own and (own['until'] or math.huge) >= (sanction['until'] or math.huge) then
  return Reply.ok({})
end

-- Only a guest's ban can cover an address, and the guest keeps that one.
sanction.address, sanction.guest_since = nil, nil
sanction.user, sanction.channel = { id = user, name = Request.name }, Request.channel
redis.call('HSET', key, field, cjson.encode(sanction))
SanctionIndex.add(shard, user, field)
if sanction['until'] then
  UserJob.add(shard, Request.expiry_job, sanction['until'])
else
  UserJob.finish(shard, Request.expiry_job)
end
if Request.unseat_job then
  UserJob.add(shard, Request.unseat_job, Clock.ms)
end
BanChange.note(shard, user, field)
Changes.note(shard, 'sanctions', user)
Shard.announce(shard, { '!' .. user })
return Reply.ok({})
