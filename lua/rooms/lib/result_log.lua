-- Keeps a match's result until a node has written it to the database, if there is one. read_results.lua takes it out.
-- include: lib/clock, lib/request, seats/lib/answer

-- The TTL is as long as an erasure is remembered, which keeps an erased player out of a result that has waited.
local ResultLog = { TTL_MS = '2592000000', key = KEYS[1] .. ':results' }

--- An error, if this part of the results that may wait do.
---@param share number
---@return table?
function ResultLog.unless_below(share)
  local most = Request.kind_rules.max_results
  if most and redis.call('HLEN', ResultLog.key) >= most * share then
    return redis.error_reply('BACKLOG too many results wait for the database')
  end
end

---@param record table
---@param result string?
---@param host string? who wrote `result`, if the backend did not
function ResultLog.add(record, result, host)
  if not Request.kind_rules.max_results then
    return
  end
  local players = {}
  for index, player in ipairs(record.roster) do
    players[index] = {
      id = player.id, team = player.team, left = player.left == true, role = player.role, deserted = player.deserted,
      substitute = player.substitute,
    }
  end
  local queue = record.queue or {}
  redis.call('HSET', ResultLog.key, host and record.id .. ':host' or record.id, cjson.encode({
    id = record.id, room = record.room, started = record.started, finished = Clock.ms, late = record.state ~= 'open',
    result = result, host = host, players = Reply.list(players), queue = queue.name, region = queue.region,
    ranks = record.ranks, rated = record.rated,
  }))
  redis.call('PEXPIRE', ResultLog.key, ResultLog.TTL_MS)
  Answer.effects.has_results = true
end
