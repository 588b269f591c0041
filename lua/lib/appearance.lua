-- What friends see of a user is spread over the user's record, profile and blocks. Reading those for each of a
-- thousand friends would take thousands of commands. So <shard>:appearances, a Hash, has a copy for each user who has
-- a profile: [hides, seen, name, room, status, text, record_ends, open_party], with false for what is absent.
-- A script that changes any of these must write or drop the copy. A missing copy is written when it is next read.
-- `seen` holds only while the user is offline, because heartbeats leave the copy alone.
-- include: lib/clock

local Appearance = {}

---@param shard string
---@return string
function Appearance.key(shard)
  return shard .. ':appearances'
end

--- Returns the copy, unless the user has no profile.
---@param shard string
---@param user string
---@return any[]?
function Appearance.write(shard, user)
  local profile, record = shard .. ':profile:' .. user, shard .. ':user:' .. user
  local kept_name, status, text, who = unpack(redis.call('HMGET', profile, 'name', 'status', 'text', 'presence'))
  if not kept_name then
    redis.call('HDEL', Appearance.key(shard), user)
    return nil
  end
  local seen, name, room, party = unpack(redis.call('HMGET', record, 'seen', 'name', 'room', 'open_party'))
  local hides = who and who ~= 'everyone' or redis.call('EXISTS', shard .. ':blocks:' .. user) == 1
  local record_ends = (seen or room) and Clock.ms + redis.call('PTTL', record)
  local copy = { hides, seen, name or kept_name, room, status, text, record_ends, party }
  redis.call('HSET', Appearance.key(shard), user, cjson.encode(copy))
  return copy
end
