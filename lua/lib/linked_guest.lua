-- <shard>:linked:<id> says that a guest has linked an account. It closes their sockets, and stops the writes that began
-- before the link. The database has the lasting record.
-- include: lib/shard

local LinkedGuest = { TTL_MS = '2592000000' }

---@param shard string
---@param user string
---@return string
function LinkedGuest.key(shard, user)
  return shard .. ':linked:' .. user
end

---@param shard string
---@param user string
---@return boolean
function LinkedGuest.is(shard, user)
  return Shard.is_guest(user) and redis.call('EXISTS', LinkedGuest.key(shard, user)) == 1
end
