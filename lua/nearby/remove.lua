-- Takes entries out of their area.
-- Key: the area. Arguments: a cell and an entry, for each.
-- include: nearby/lib/area
-- flags: allow-oom

for index = 1, #ARGV, 2 do
  local key = Area.cell(ARGV[index])
  redis.call('ZREM', key, ARGV[index + 1])
  if redis.call('EXISTS', key) == 0 then
    redis.call('ZREM', Area.cells, ARGV[index])
  end
end
