-- Gives an account its guest's status, privacy settings and blocks.
-- Key: the account's shard. Publishes that the account has changed.
-- include: lib/changes, lib/clock, lib/guard, lib/request, lib/shard, social/lib/profile, social/lib/rules
-- flags: allow-oom

---@class Request
---@field name string for an account that has none stored
---@field settings table<string, string> by the profile's field
---@field replaces boolean whether they replace those that the account has set
---@field blocks {user: string, time: integer}[]

local shard, user = KEYS[1], Request.user
local profile, blocks = shard .. ':profile:' .. user, shard .. ':blocks:' .. user

for field, value in pairs(Request.settings) do
  if Request.replaces or redis.call('HEXISTS', profile, field) == 0 then
    redis.call('HSET', profile, field, value)
  end
end
-- Two full lists must fit, but the list must not grow with every guest.
local room = 2 * Rules.max_blocks - redis.call('ZCARD', blocks)
for _, block in ipairs(Request.blocks) do
  if room > 0 then
    room = room - redis.call('ZADD', blocks, 'NX', Clock.digits(block.time), block.user)
  end
end
local name = redis.call('HGET', shard .. ':user:' .. user, 'name') or redis.call('HGET', profile, 'name')
Profile.keep_name(shard, user, name or Request.name)
Changes.note(shard, 'users', user)
Changes.note(shard, 'relations', user)
Shard.announce_user(shard, user)
return Reply.ok({})
