-- Lists an entry in its area.
-- Key: the area. Arguments: cell, code, entry, and the longitude and latitude of the cell, or '' twice on a map.
-- include: nearby/lib/area

local cell, code, entry, longitude, latitude = unpack(ARGV)

redis.call('ZADD', Area.cell(cell), code, entry)
if longitude ~= '' then
  redis.call('GEOADD', Area.cells, longitude, latitude, cell)
end
