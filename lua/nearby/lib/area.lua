-- The index of one area, which is KEYS[1]. Users and the backend's places have separate areas.
--   <area>:cells        geo index of the centres of the occupied cells; only on the globe
--   <area>:cell:<name>  ZSet: entry -> its position in the cell, as a Z-order code of 26 bits for each axis
-- Any number of players may share a cell, and the geo index has at most one member for each square kilometre.

local Area = { cells = KEYS[1] .. ':cells' }

---@param name string
---@return string
function Area.cell(name)
  return KEYS[1] .. ':cell:' .. name
end
