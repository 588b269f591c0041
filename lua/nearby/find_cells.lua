-- The nearest occupied cells of an area of the globe.
-- Key: the area. Arguments: longitude, latitude, least_radius, radius, count.
-- Result: the cells' names, nearest first; how many entries each of the first few has.
-- include: nearby/lib/area
-- flags: allow-oom

local SIZED, GROWTH = 32, 3
local longitude, latitude, least_radius, radius, count = ARGV[1], ARGV[2], ARGV[3] + 0, ARGV[4] + 0, ARGV[5] + 0

local occupied = redis.call('ZCARD', Area.cells)
if occupied == 0 then
  return { {}, {} }
end

-- GEOSEARCH looks at every member in range, whatever its COUNT. So a busy area is searched in growing circles.
local reach = occupied > count and least_radius or radius
local cells
repeat
  local metres = math.min(reach, radius)
  cells = redis.call('GEOSEARCH', Area.cells, 'FROMLONLAT', longitude, latitude, 'BYRADIUS', metres, 'm',
    'ASC', 'COUNT', count)
  reach = reach * GROWTH
until #cells == count or metres == radius

local sizes = {}
for index = 1, math.min(#cells, SIZED) do
  sizes[index] = redis.call('ZCARD', Area.cell(cells[index]))
end
return { cells, sizes }
