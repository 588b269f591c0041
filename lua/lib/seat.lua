-- Who sits in a room, and whether they are connected. These change the loaded room; the caller commits it.

-- A drained node leaves a short lease under no node's name, which the next node to hold the seat takes away.
local Seat = { LINGERING = '', MAX_DEPARTURES = 16, CHAT_LINGER_MS = 60000 }

--- Appends to a list that keeps only its latest items.
---@param list any[]
---@param item any
---@param most integer
function Seat.remember(list, item, most)
  list[#list + 1] = item
  if #list > most then
    table.remove(list, 1)
  end
end

---@param room table
---@param name string
---@return integer
function Seat.team_size(room, name)
  local size = 0
  for _, member in ipairs(room.members) do
    size = size + (member.team == name and 1 or 0)
  end
  return size
end

--- The team with the fewest members that has room; among equals, the one with the most room.
---@param room table
---@return string?
function Seat.emptiest_team(room)
  local best, fewest, largest = nil, math.huge, 0
  for _, team in ipairs(room.teams or {}) do
    local members = Seat.team_size(room, team.name)
    if members < team.size and (members < fewest or members == fewest and team.size > largest) then
      best, fewest, largest = team.name, members, team.size
    end
  end
  return best
end

--- Gives this node a lease on the seat.
---@param member table
---@return boolean whether the member had been disconnected
function Seat.connect(member)
  local was_away = not member.connected
  member.leases[Request.rules.node] = Clock.ms + Request.rules.timeout_ms
  member.leases[Seat.LINGERING], member.grace_ends, member.connected = nil, nil, true
  return was_away
end

--- Starts the grace time if the member's last lease has gone.
---@param member table
---@return boolean whether it did
function Seat.check_leases(member)
  if not member.connected or next(member.leases) then
    return false
  end
  member.connected, member.ready, member.grace_ends = false, false, Clock.ms + Request.rules.grace_ms
  return true
end

---@param room table
---@param user {id: string, name: string}
function Seat.take(room, user)
  room.joins = room.joins + 1
  local member = {
    id = user.id, name = user.name, team = Seat.emptiest_team(room), ready = false, order = room.joins,
    since = Clock.ms, leases = {},
  }
  Seat.connect(member)
  room.members[#room.members + 1] = member
  room.host, room.holds[user.id] = room.host or user.id, nil
  redis.call('SET', Room.seat_key(user.id), room.id, 'PX', Clock.jitter(Room.TTL_MS))
end

---@param room table
---@param user string
function Seat.unpoint(room, user)
  if redis.call('GET', Room.seat_key(user)) == room.id then
    redis.call('DEL', Room.seat_key(user))
  end
end

---@param room table
---@param user string
---@param reason 'left'|'kicked'|'timeout'
function Seat.vacate(room, user, reason)
  table.remove(room.members, (select(2, Room.member(room, user))))
  Seat.unpoint(room, user)
  Seat.remember(room.departed, { user = user, reason = reason }, Seat.MAX_DEPARTURES)
  if room.host == user then
    local heir = room.members[1]
    for _, member in ipairs(room.members) do
      if member.connected then
        heir = member
        break
      end
    end
    room.host = heir and heir.id
  end
end

---@param room table
---@param reason 'empty'|'closed'|'expired'
function Seat.end_room(room, reason)
  local key = Room.key(room.id)
  room.version, room.ended = Version.after(room.version), true
  Event.emit('room.ended', room, { reason = reason })
  for _, member in ipairs(room.members) do
    Seat.unpoint(room, member.id)
    Seat.remember(room.departed, { user = member.id, reason = 'closed' }, #room.members + Seat.MAX_DEPARTURES)
  end
  -- The chat outlasts the room a little, for readers who have yet to get its last messages.
  local logs = { key .. ':chat' }
  for _, team in ipairs(room.teams or {}) do
    logs[#logs + 1] = key .. ':team:' .. team.name
  end
  for _, log in ipairs(logs) do
    for _, part in ipairs({ ':log', ':head', ':redacted', ':slow' }) do
      redis.call('PEXPIRE', log .. part, Seat.CHAT_LINGER_MS, 'LT')
    end
  end
  redis.call('DEL', key, key .. ':invited')
  Room.forget(room.id)
  redis.call('SPUBLISH', key, cjson.encode(Room.snapshot(room)))
end

--- Commits a room that may have lost its last member. One that the backend renews stays, empty.
---@param room table
function Seat.commit(room)
  if #room.members == 0 and not room.lease_ends then
    Seat.end_room(room, 'empty')
  else
    Room.commit(room)
  end
end
