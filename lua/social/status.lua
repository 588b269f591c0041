-- Changes a user's status and privacy settings, if there are changes, and reads them.
-- Key: the user's shard. Result: the profile's fields.
-- Publishes that the user has changed.
-- include: lib/guard, lib/nonce, lib/request, lib/shard, social/lib/profile
-- flags: allow-oom

---@class Request
---@field user string
---@field name? string
---@field changes? table<string, string> by the profile's field

local key, changes = KEYS[1] .. ':profile:' .. Request.user, Request.changes or {}
if next(changes) and not Nonce.recall() then
  -- A new setting also applies to those who could answer a whisper in spite of the old one.
  if changes.whispers and changes.whispers ~= redis.call('HGET', key, 'whispers') then
    redis.call('UNLINK', KEYS[1] .. ':whispered:' .. Request.user)
  end
  for field, value in pairs(changes) do
    redis.call('HSET', key, field, value)
  end
  Profile.keep_name(KEYS[1], Request.user, Request.name)
  Nonce.record('')
  Shard.announce_user(KEYS[1], Request.user)
end

local fields, profile = redis.call('HGETALL', key), {}
for index = 1, #fields, 2 do
  profile[fields[index]] = fields[index + 1]
end
return Reply.ok(profile)
