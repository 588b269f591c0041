-- A database is named `<id> <generation>`. A restored copy has the original's id and a higher generation.

local Identity = {}

--- Whether a node with this database may use a Redis that names the stored one.
---@param own string
---@param stored string
---@return boolean
function Identity.may_use(own, stored)
  if own == stored then
    return true
  end
  local id, generation = string.match(own, '^(%S+) (%d+)$')
  local stored_id, stored_generation = string.match(stored, '^(%S+) (%d+)$')
  return id == stored_id and generation + 0 > stored_generation + 0
end
