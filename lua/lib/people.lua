-- What a user's shard holds of their dealings with others:
--   <shard>:profile:<id>   Hash: `name`, `status`, `text`, and who may approach them in each way
--   <shard>:friends:<id>   ZSet: friend -> since when; <shard>:blocks:<id> likewise
--   <shard>:outgoing:<id>  ZSet: whom they have asked -> when the request ends; <shard>:incoming:<id> likewise

local People = { GUEST_LOOK_MS = 86400000, UNWELCOME = 'user: does not accept this from you' }

---@param shard string
---@param user string
---@return string
function People.name(shard, user)
  return redis.call('HGET', shard .. ':user:' .. user, 'name')
    or redis.call('HGET', shard .. ':profile:' .. user, 'name')
    or user
end

--- What is kept of a guest without a TTL goes when an errand finds them gone.
---@param shard string
---@param user string
function People.follow_guest(shard, user)
  if Shard.is_guest(user) then
    Errand.add(shard, cjson.encode({ guest = user }), Clock.ms + People.GUEST_LOOK_MS)
  end
end

--- Gives the user a profile, where their name outlasts their record.
---@param shard string
---@param user string
---@param name string?
function People.keep(shard, user, name)
  redis.call('HSET', shard .. ':profile:' .. user, 'name', name or People.name(shard, user))
  People.follow_guest(shard, user)
end

---@param shard string
---@param user string
---@param other string
---@param way 'whispers'|'invitations'|'requests'|'presence'
---@return boolean
function People.welcomes(shard, user, other, way)
  local who = redis.call('HGET', shard .. ':profile:' .. user, way) or 'everyone'
  return not redis.call('ZSCORE', shard .. ':blocks:' .. user, other)
    and (who == 'everyone' or who == 'friends' and redis.call('ZSCORE', shard .. ':friends:' .. user, other) ~= false)
end

--- Has the user's nodes read their record again, and their watchers' nodes what they may see.
---@param shard string
---@param user string
function People.changed(shard, user)
  Shard.announce(shard, { '!' .. user, '*' .. user })
end
