-- A copy of a user's row in the table guild_members.
--   <shard>:guild:<user>           `<guild> <role> <muted until>`; the last is 0 without a mute
--   <shard>:guild-stamps:<digest>  Hash, for a minute: the last stamp that was `given` for the user, and `stored`

local Membership = { STAMPS_TTL_MS = '60000' }

---@param shard string
---@param user string
---@return string
function Membership.key(shard, user)
  return shard .. ':guild:' .. user
end

---@param shard string
---@param user string
---@return string
function Membership.stamps_key(shard, user)
  return shard .. ':guild-stamps:' .. redis.sha1hex(user)
end

---@param shard string
---@param user string
---@return string? guild
---@return string? role
---@return string? muted_until
function Membership.read(shard, user)
  return string.match(redis.call('GET', Membership.key(shard, user)) or '', '^(%S+) (%S+) (%d+)$')
end
