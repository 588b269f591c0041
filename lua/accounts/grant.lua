-- Adds a user to a group or removes them, whatever their earlier tokens say.
-- Key: the user's shard. Publishes that the user's record has changed.
-- include: lib/clock, lib/guard, lib/nonce, lib/request, lib/shard, accounts/lib/cutoff, accounts/lib/keys

---@class Request
---@field user string
---@field group string
---@field member boolean
---@field ttl_ms integer

local MAX_GRANTS = 100

local keys = account_keys(KEYS[1], Request.user)
local key, field = keys.access, 'group:' .. Request.group
if Nonce.recall() then
  return Reply.ok({})
end

local grants = redis.call('HLEN', key) - redis.call('HEXISTS', key, 'revoked')
if grants >= MAX_GRANTS and redis.call('HEXISTS', key, field) == 0 then
  local fields = redis.call('HGETALL', key)
  for index = 1, #fields, 2 do
    if fields[index] ~= 'revoked' and cjson.decode(fields[index + 1]).at < Clock.ms - Request.ttl_ms then
      grants = grants - redis.call('HDEL', key, fields[index])
    end
  end
  if grants >= MAX_GRANTS then
    local message = 'the API may decide at most ' .. MAX_GRANTS .. ' groups for one user'
    return Reply.refuse('conflict', message, 'too_many_groups')
  end
end

local grant = { group = Request.group, member = Request.member, at = Cutoff.of(keys.sessions) }
redis.call('HSET', key, field, cjson.encode(grant))
redis.call('PEXPIRE', key, Request.ttl_ms)
Changes.note(KEYS[1], 'user_groups', Request.user)
Changes.note(KEYS[1], 'revocations', Request.user)
Nonce.record('')
Shard.announce(KEYS[1], { '!' .. Request.user })
return Reply.ok({})
