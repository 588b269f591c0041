-- Work that a change leaves for another slot, or later: <shard>:errands, a ZSet of errands by when they are due.
-- Whoever adds one usually does it at once. The due time is also the token by which only they take it off again.

local Errand = {}

---@param shard string
---@param name string
---@param due number
function Errand.add(shard, name, due)
  redis.call('ZADD', shard .. ':errands', Clock.digits(due), name)
end

---@param shard string
---@param name string
---@return number?
function Errand.due(shard, name)
  return tonumber(redis.call('ZSCORE', shard .. ':errands', name))
end

--- False if somebody else has taken the errand over.
---@param shard string
---@param name string
---@param due number? with none, whoever has it
---@return boolean
function Errand.finish(shard, name, due)
  return (not due or Errand.due(shard, name) == due) and redis.call('ZREM', shard .. ':errands', name) == 1
end
