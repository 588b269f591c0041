-- A room's way from waiting to playing and back. Each step commits the room and tells the webhook.

local Match = {}

---@param room table
---@param address string
function Match.play(room, address)
  room.state, room.address, room.state_ends = 'playing', address, Clock.ms + Request.rules.match_max_ms
  Room.commit(room)
  Event.emit('room.started', room, { match = room.match, address = address })
end

---@param room table
---@param reason 'finished'|'timeout'|'unassigned'
---@param result string?
function Match.finish(room, reason, result)
  local match = room.match
  for _, member in ipairs(room.members) do
    member.ready = member.ready and reason == 'unassigned'
    -- Whoever lost their socket during the match gets the whole grace time to come back.
    if room.state == 'playing' and not member.connected then
      member.grace_ends = Clock.ms + Request.rules.grace_ms
    end
  end
  room.finished = reason == 'finished' and match or nil
  room.state, room.match, room.address, room.state_ends, room.player_hosted = 'waiting', nil, nil, nil, nil
  Room.commit(room)
  Event.emit('room.finished', room, { match = match, reason = reason, result = result })
end

--- For the backend, which names the match that it means.
---@param room table
---@return table?
function Match.unless_named(room)
  if Request.match ~= (room.match or room.finished) then
    return Reply.refuse('conflict', 'match: the room is not in that match')
  end
end
