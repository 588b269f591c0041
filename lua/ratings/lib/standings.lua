-- A user's ratings.
--   <shard>:ratings:<user>  Hash: a rating's name -> [value, deviation, matches, changed_at], as JSON.
--                           The first two are in thousandths.

local Standings = { CHANGED_AT = 4 }

---@param shard string
---@param user string
---@return string
function Standings.key(shard, user)
  return shard .. ':ratings:' .. user
end
