-- One step of taking an erased user's rating out of the results that wait for a shard's players.
-- Key: the shard. Arguments: erased; needle, text that any JSON with that id contains; cursor, '0' at first.
-- Result: the next cursor, '0' at the end.
-- include: player_results/lib/waiting
-- flags: allow-oom

local PLAYERS_PER_CALL = 100

local shard, erased, needle, cursor = KEYS[1], unpack(ARGV)
local found = redis.call('ZSCAN', Waiting.rated_key(shard), cursor, 'COUNT', PLAYERS_PER_CALL)
for index = 1, #found[2], 2 do
  local key = Waiting.key(shard, found[2][index])
  for _, entry in ipairs(Waiting.read(key)) do
    if string.find(entry.json, needle, 1, true) then
      Waiting.erase_from(key, entry, erased)
    end
  end
end
return found[1]
