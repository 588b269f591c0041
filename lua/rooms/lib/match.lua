-- Takes a room from waiting to playing and back. Each step commits the room and tells the webhook.
-- include: lib/clock, lib/request, seats/lib/answer, seats/lib/group, seats/lib/store, rooms/lib/event
-- include: rooms/lib/host, rooms/lib/match_record, rooms/lib/result_queue

---@alias Ending 'finished'|'host'|'timeout'|'unassigned'

local Match = {}

--- The room's `match` begins to wait for a server.
---@param room table
---@param queue string? the queue that chose the players
---@param entries table[]? their queue entries, which the record keeps until the match has a server
function Match.start(room, queue, entries)
  room.state, room.state_ends = 'starting', Clock.ms + Request.kind_rules.start_timeout_ms
  Store.commit(room)
  local record = MatchRecord.of(room)
  record.entries = entries
  MatchRecord.store(record, room.state_ends)
  Event.emit('room.starting', room, { match = room.match, queue = queue })
end

---@param room table
---@param address string? none if the match is relayed
function Match.play(room, address)
  room.state, room.address, room.state_ends = 'playing', address, Clock.ms + Request.kind_rules.match_max_ms
  Store.commit(room)
  local record = MatchRecord.of(room)
  record.entries = nil
  MatchRecord.store(record, room.state_ends)
  Event.emit('room.started', room, { match = room.match, address = address })
end

--- Closes the record, and tells the players, the webhook and the node's metrics how the match ended.
---@param record table
---@param room table? none if it has ended
---@param ending Ending
---@param result string?
---@param host string? who wrote `result`, if the backend did not
---@return integer how many players are told
function Match.report(record, room, ending, result, host)
  local reason = ending == 'host' and 'finished' or ending
  -- A backend trusts `result`, so what a player wrote has a field of its own.
  Event.emit('room.finished', room or MatchRecord.last_room(record), {
    match = record.id, reason = reason, result = not host and result or nil, host_result = host and result,
    host_result_by = host, roster = Reply.list(record.roster), late = record.state ~= 'open' or nil,
  })
  Answer.effects.endings = Answer.effects.endings or {}
  table.insert(Answer.effects.endings, record.state == 'open' and ending or 'late')
  local is_news = ending ~= 'unassigned' and (result or record.state ~= 'host')
  -- Spectators are on no roster. By the time of a late result, the room's seats may be those of another match.
  local seated = room and not record.late and Group.members(room) or nil
  local told = is_news and ResultQueue.add(record, seated, reason, result, host) or 0
  Answer.effects.has_undelivered = told > 0 or Answer.effects.has_undelivered
  MatchRecord.close(record, ending)
  return told
end

--- Returns the room to waiting. The caller commits or ends it.
---@param room table
---@param ending Ending
function Match.reset(room, ending)
  for _, member in ipairs(Group.players(room)) do
    member.ready = member.ready and ending == 'unassigned'
    -- Whoever lost their socket during the match gets the whole grace time to come back.
    if room.state == 'playing' and not member.connected then
      member.grace_ends = Clock.ms + Request.rules.grace_ms
    end
  end
  room.finished = (ending == 'finished' or ending == 'host') and room.match or nil
  room.state, room.match, room.address, room.state_ends, room.player_hosted = 'waiting', nil, nil, nil, nil
  if room.relay then
    Host.forget(room.id)
  end
  room.relay = nil
end

---@param room table
---@param ending Ending
---@param result string?
---@param host string?
---@return integer how many players are told
function Match.finish(room, ending, result, host)
  local record = MatchRecord.of(room)
  Match.reset(room, ending)
  Store.commit(room)
  return Match.report(record, room, ending, result, host)
end
