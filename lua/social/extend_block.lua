-- Has a user who blocks a guest block the guest's account too, even if their list is full.
-- The block of the guest stays, because it hides the messages that have the guest's id.
-- Key: the user's shard. Publishes that the user has changed.
-- include: lib/changes, lib/guard, lib/nonce, lib/request, lib/shard
-- flags: allow-oom

---@class Request
---@field user string
---@field guest string
---@field account string

local shard, user = KEYS[1], Request.user
local blocks = shard .. ':blocks:' .. user
local since = redis.call('ZSCORE', blocks, Request.guest)
if since and not Nonce.recall() then
  redis.call('ZADD', blocks, 'NX', since, Request.account)
  redis.call('ZREM', shard .. ':whispered:' .. user, Request.account)
  Nonce.record('')
  Changes.note(shard, 'relations', user)
  Shard.announce_user(shard, user)
end
return Reply.ok({})
