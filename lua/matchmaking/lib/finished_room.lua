-- Makes `Act` work only on a room that is between matches.
-- include: seats/lib/kind, rooms/lib/act, matchmaking/lib/lifecycle

---@param group table
---@return boolean
local function is_between_matches(group)
  return group.state == 'waiting'
end

Kind.owns = is_between_matches
