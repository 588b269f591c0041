-- A guest's card is added to their account's, and a repeat would add it twice. So the script that adds it also sets
-- <shard>:card-link:<account> to the guest's id. Until the link has moved on, the database has that mark as one more
-- row of the account's card, so a load brings back both or neither.

local LinkMark = { FIELD = 'link ', TTL_MS = '2592000000' }

---@param shard string
---@param user string
---@return string
function LinkMark.key(shard, user)
  return shard .. ':card-link:' .. user
end

---@param shard string
---@param user string
---@param guest string
function LinkMark.set(shard, user, guest)
  redis.call('SET', LinkMark.key(shard, user), guest, 'PX', LinkMark.TTL_MS)
end
