-- The backend finishes a match, even one that has lost its room or timed out. A repeat changes nothing.
-- Key: the bucket. Result: the room's snapshot, if it exists. Publishes the room and its listing; emits room.finished.
-- include: lib/clock, lib/nonce, lib/request, seats/lib/answer, seats/lib/group, seats/lib/store, rooms/lib/match
-- include: rooms/lib/match_record
-- flags: allow-oom

---@class Request
---@field group string the room in which the match began
---@field match string
---@field result? string

-- As long as an erasure is remembered, which keeps an erased player out of a result that has waited.
local RESULTS_TTL_MS = '2592000000'

local room, results, max_results = Group.load(Request.group), KEYS[1] .. ':results', Request.kind_rules.max_results

--- Stores the result until a node has written it to the database, if there is one.
---@param record table
local function keep_for_database(record)
  if not max_results then
    return
  end
  local players = {}
  for index, player in ipairs(record.roster) do
    players[index] = { id = player.id, team = player.team, left = player.left == true }
  end
  redis.call('HSET', results, record.id, cjson.encode({
    id = record.id, room = record.room, started = record.started, finished = Clock.ms, late = record.state ~= 'open',
    result = Request.result, players = Reply.list(players),
  }))
  redis.call('PEXPIRE', results, RESULTS_TTL_MS)
  Answer.effects.has_results = true
end

--- For a match that its room has left, or that has outlived its room.
---@return table?
local function finish_by_record()
  local record = MatchRecord.load(Request.match)
  if not record or record.room ~= Request.group then
    if not room then
      return Reply.refuse('not_found', 'there is no such room or match')
    end
    return room.finished ~= Request.match and Reply.refuse('conflict', 'match: the room is not in that match') or nil
  end
  if record.state == 'unassigned' then
    return Reply.refuse('conflict', 'match: was called off before it had a server')
  elseif record.state == 'finished' then
    local has_moved_on = room and room.match and not record.late
    return has_moved_on and Reply.refuse('conflict', 'match: has its result, and the room is in another') or nil
  elseif room and room.finished == record.id and not Request.result then
    -- The webhook has heard that the match was finished, and there is nothing to add.
    keep_for_database(record)
    return MatchRecord.close(record, 'finished')
  end
  if room then
    -- Each event of a room has a version of its own.
    Store.commit(room)
  end
  record.late = true
  keep_for_database(record)
  Match.report(record, room, 'finished', Request.result)
end

if Nonce.recall() then
  return Answer.of(room)
elseif max_results and redis.call('HLEN', results) >= max_results then
  return redis.error_reply('BACKLOG too many results wait for the database')
elseif room and room.match == Request.match then
  if max_results then
    keep_for_database(MatchRecord.of(room))
  end
  Match.finish(room, 'finished', Request.result)
else
  local refusal = finish_by_record()
  if refusal then
    return refusal
  end
end
Nonce.record(Request.group)
return Answer.of(room)
