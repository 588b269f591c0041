-- The keys that a room's store touches, but that match_record.lua and matchmaking/lib/pool.lua own and describe.

local MatchKeys = { offers = KEYS[1] .. ':offers' }

---@param id string the match's
---@return string
function MatchKeys.record(id)
  return KEYS[1] .. ':match:' .. id
end
