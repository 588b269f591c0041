-- Takes a room from waiting to playing and back. Each step commits the room and tells the webhook.
-- include: lib/clock, lib/request, seats/lib/answer, seats/lib/group, seats/lib/store, rooms/lib/event
-- include: rooms/lib/backfill, rooms/lib/host, rooms/lib/match_record, rooms/lib/penalty, rooms/lib/result_queue
-- include: rooms/lib/unassigned

---@alias Ending 'finished'|'host'|'timeout'|'unassigned'|'server_lost'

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
  Event.emit('room.starting', room, { match = room.match, queue = queue, roster = queue and record.roster })
end

---@param room table
---@param address string? none if the match is relayed
---@param server string? its id, if it is from a pool
function Match.play(room, address, server)
  if room.pool then
    Unassigned.remove(room.id)
  end
  room.server = server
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
    ranks = record.ranks, ratings = record.ratings,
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
    member.role, member.rating, member.party = nil, nil, nil
    -- Whoever lost their socket during the match gets the whole grace time to come back.
    if room.state == 'playing' and not member.connected then
      member.grace_ends = Clock.ms + Request.rules.grace_ms
    end
  end
  if room.pool and room.state == 'starting' then
    Unassigned.remove(room.id)
  end
  if room.backfill then
    Backfill.stop(room)
  end
  room.queue, room.backfill, room.server = nil, nil, nil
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
---@param record table? from MatchRecord.of, if the caller has changed it
---@return integer how many players are told
function Match.finish(room, ending, result, host, record)
  record = record or MatchRecord.of(room)
  Match.reset(room, ending)
  Store.commit(room)
  return Match.report(record, room, ending, result, host)
end

--- Notes that a player abandons the match in play. The caller then ends their seat.
---@param room table
---@param user string
function Match.desert(room, user)
  local record = MatchRecord.of(room)
  local player = MatchRecord.roster_entry(record, user)
  if player then
    player.deserted, player.deserted_at = true, Clock.ms
    MatchRecord.store(record, room.state_ends)
  end
  Penalty.impose(user, 'deserted', room.match, room, room.queue and room.queue.penalty_ms)
end

--- Ends an open match whose game server has gone. Whoever left after its last sign of life had nothing to stay for.
---@param record table
---@param room table? none if it has ended
---@param last_renewal number
function Match.lose_server(record, room, last_renewal)
  room = room and room.match == record.id and room or nil
  record = room and MatchRecord.of(room) or record
  for _, player in ipairs(record.roster) do
    if player.deserted and player.deserted_at >= last_renewal then
      player.deserted = nil
      Penalty.forgive(player.id, record.id)
    end
  end
  if room then
    Match.finish(room, 'server_lost', nil, nil, record)
  else
    Match.report(record, nil, 'server_lost')
  end
end
