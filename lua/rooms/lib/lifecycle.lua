-- How a room loses members and ends, and what becomes of its match.
-- include: lib/version, seats/lib/kind, seats/lib/seat, seats/lib/store, rooms/lib/event, rooms/lib/match
-- include: seats/lib/invitation, rooms/lib/backfill, rooms/lib/host, rooms/lib/match_keys, rooms/lib/match_record

local Lifecycle = { MAX_KICKED = 200 }

--- Ends a room. A match in play goes on without it, and one that is starting is called off.
---@param room table
---@param reason 'empty'|'closed'|'expired'
function Lifecycle.end_room(room, reason)
  if room.relay then
    Host.forget(room.id)
  end
  if room.backfill then
    Backfill.stop(room)
  end
  if room.state == 'playing' then
    MatchRecord.store(MatchRecord.of(room), room.state_ends)
    redis.call('ZADD', MatchRecord.roomless, room.state_ends, room.match)
  elseif room.state == 'starting' then
    local record = MatchRecord.of(room)
    Match.reset(room, 'unassigned')
    room.version = Version.after(room.version)
    Match.report(record, room, 'unassigned')
  end
  for _, team in ipairs(room.teams or {}) do
    Seat.expire_chat(room, 'team:' .. team.name)
  end
  Seat.close_group(room)
  Event.emit('room.ended', room, { reason = reason })
end

--- Ends a match that is starting. In a queue's bucket, matchmaking replaces this function.
---@param room table
function Lifecycle.call_off(room)
  Match.finish(room, 'unassigned')
end

---@param room table
---@param user string
---@param reason 'left'|'kicked'|'timeout'
function Lifecycle.vacate(room, user, reason)
  -- The record is missing if version 0.1.0 began the match, and must be made while the roster is whole.
  if room.match and redis.call('EXISTS', MatchKeys.record(room.match)) == 0 then
    MatchRecord.store(MatchRecord.of(room), room.state_ends)
  end
  Seat.vacate(room, user, reason)
end

--- Keeps the user from joining the room again.
---@param room table
---@param user string
function Lifecycle.bar(room, user)
  room.kicked = room.kicked or {}
  if not Invitation.was_kicked(room, user) then
    table.insert(room.kicked, user)
  end
  if #room.kicked > Lifecycle.MAX_KICKED then
    table.remove(room.kicked, 1)
  end
end

--- A room ends with its last player, whoever still watches, unless it is a game server's.
---@param room table
function Lifecycle.commit(room)
  if room.players == 0 and not room.lease_ends then
    Lifecycle.end_room(room, 'empty')
  elseif room.state == 'starting' and room.players < room.min_players then
    Lifecycle.call_off(room)
  else
    Store.commit(room)
  end
end

Kind.vacate, Kind.commit = Lifecycle.vacate, Lifecycle.commit
