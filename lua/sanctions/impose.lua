-- Mutes or bans a user. It replaces any earlier sanction of the same kind.
-- Key: the user's shard. Publishes that the user's record has changed.
-- include: lib/clock, lib/guard, lib/guest_data, lib/nonce, lib/request, lib/shard, lib/user_job, lib/user_name
-- include: sanctions/lib/ban_change, sanctions/lib/index, sanctions/lib/restrictions
-- flags: allow-oom

---@class Request
---@field user string
---@field field string
---@field expiry_job string
---@field sanction table what to store: `by`, and any `channel`, `reason`, `address` and `guest_since`
---@field duration_ms? integer
---@field keep_longer boolean
---@field unseat_job? string
---@field unseat_delay_ms integer

local MAX_MUTES = 100

local shard, user, field, sanction = KEYS[1], Request.user, Request.field, Request.sanction
local key = Restrictions.key(shard, user)
if Nonce.recall() then
  return Reply.ok({})
end
local in_channels = redis.call('HLEN', key) - redis.call('HEXISTS', key, 'ban') - redis.call('HEXISTS', key, 'mute')
if sanction.channel and in_channels >= MAX_MUTES and redis.call('HEXISTS', key, field) == 0 then
  return Reply.refuse(
    'conflict', 'user: is muted in ' .. MAX_MUTES .. ' channels already; mute them everywhere', 'too_many_mutes'
  )
end

sanction.since, sanction['until'] = Clock.ms, Request.duration_ms and Clock.ms + Request.duration_ms
local earlier = Request.keep_longer and Restrictions.in_force(redis.call('HGET', key, field))
if earlier and (earlier['until'] or math.huge) > (sanction['until'] or math.huge) then
  return Reply.refuse('conflict', 'duration_ms: would shorten the one that is in force', 'would_shorten')
end
sanction.user, sanction.shown = { id = user, name = UserName.of(shard, user) }, true
redis.call('HSET', key, field, cjson.encode(sanction))
SanctionIndex.add(shard, user, field)
Changes.note(shard, 'sanctions', user)
if sanction['until'] then
  UserJob.add(shard, Request.expiry_job, sanction['until'])
else
  UserJob.finish(shard, Request.expiry_job)
end
if Request.unseat_job then
  UserJob.add(shard, Request.unseat_job, Clock.ms + Request.unseat_delay_ms)
end
BanChange.note(shard, user, field)
GuestData.schedule_review(shard, user)
Nonce.record('')
Shard.announce(shard, { '!' .. user })
return Reply.ok({})
