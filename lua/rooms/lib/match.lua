-- Takes a room from waiting to playing and back. Each step commits the room and tells the webhook.
-- include: lib/clock, lib/request, seats/lib/answer, seats/lib/group, seats/lib/store, rooms/lib/event
-- include: rooms/lib/match_record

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

--- Closes the record, and tells the webhook and the node's metrics how the match ended.
---@param record table
---@param room table? none if it has ended
---@param ending Ending
---@param result string?
function Match.report(record, room, ending, result)
  Event.emit('room.finished', room or MatchRecord.last_room(record), {
    match = record.id, reason = ending == 'host' and 'finished' or ending, result = result,
    roster = Reply.list(record.roster), late = record.state ~= 'open' or nil,
  })
  Answer.effects.endings = Answer.effects.endings or {}
  table.insert(Answer.effects.endings, record.state == 'open' and ending or 'late')
  MatchRecord.close(record, ending)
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
  room.relay = nil
end

---@param room table
---@param ending Ending
---@param result string?
function Match.finish(room, ending, result)
  local record = MatchRecord.of(room)
  Match.reset(room, ending)
  Store.commit(room)
  Match.report(record, room, ending, result)
end
