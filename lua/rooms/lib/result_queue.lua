-- A match's players are in other slots than their room. So the script that ends a match queues its result, and any
-- node then copies it to each player (lua/player_results).
--   <bucket>:undelivered      Hash: match -> `QueuedResult` of src/features/player_results/scripts.rs, as JSON
--   <bucket>:undelivered:due  ZSet: match -> when any node may claim it
-- include: lib/clock

local ResultQueue = { TTL_MS = 604800000, bodies = KEYS[1] .. ':undelivered', due = KEYS[1] .. ':undelivered:due' }

--- Replaces an earlier result of the match. It waits for any node that has claimed that one, so it arrives last.
---@param record table the match's, before it is closed
---@param seated table[]? those who get it besides the roster
---@param reason string `finished`, `timeout` or `server_lost`
---@param result string?
---@param by string? the host who wrote `result`
---@return integer how many players get it
function ResultQueue.add(record, seated, reason, result, by)
  local earlier = redis.call('HGET', ResultQueue.bodies, record.id)
  local players, is_listed = earlier and cjson.decode(earlier).players or {}, {}
  for _, id in ipairs(players) do
    is_listed[id] = true
  end
  for _, list in ipairs({ record.roster, seated }) do
    for _, player in ipairs(list) do
      players[#players + 1], is_listed[player.id] = not is_listed[player.id] and player.id or nil, true
    end
  end
  if players[1] then
    local stored = {
      stamp = Clock.digits(Clock.us), started = record.started, room = record.room, match = record.id, reason = reason,
      result = result, by = by,
    }
    local queued = { result = stored, players = players, rated = record.rated }
    redis.call('HSET', ResultQueue.bodies, record.id, cjson.encode(queued))
    redis.call('ZADD', ResultQueue.due, 'NX', 0, record.id)
    redis.call('PEXPIRE', ResultQueue.bodies, ResultQueue.TTL_MS)
    redis.call('PEXPIRE', ResultQueue.due, ResultQueue.TTL_MS)
  end
  return #players
end
