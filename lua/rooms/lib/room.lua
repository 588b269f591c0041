-- Rooms as a kind of group: what is stored and published of them, and their place in the bucket's list.
--   <bucket>:all  ZSet of every room's id, in order of bytes
-- include: lib/clock, lib/request, seats/lib/group, seats/lib/kind, lobby/lib/list, rooms/lib/backfill, rooms/lib/host
-- include: rooms/lib/match_keys, rooms/lib/team, rooms/lib/unassigned

---@alias Weights {fill_weight: number, decay_s: number, freshness_s: number}
---@alias RoomRules {hold_ms: number, start_timeout_ms: number, match_max_ms: number, score: Weights, webhook: boolean,
--- max_results: number?}

---@class Request
---@field kind_rules RoomRules

local Room = { LEAST_RESCORE_MS = 60000, all = KEYS[1] .. ':all' }

--- A queue's bucket also holds the queue's entries.
---@param group table
---@return boolean
function Room.is_room(group)
  return not group.entry
end

--- A room from the fields that the node sent. The caller commits it.
---@param fields table
---@param author string? the player who makes it
---@return table
function Room.new(fields, author)
  local room = Group.new(fields)
  room.state, room.locked = 'waiting', false
  room.lease_ends = room.lease_ms and Clock.ms + room.lease_ms
  room.authors = { name = author, meta = room.meta ~= '{}' and author or nil, data = room.data and author }
  room.authors.location = room.location and author
  return room
end

--- Whether the room's state lets a new player in.
---@param room table
---@return boolean
function Room.takes_players(room)
  return room.state == 'waiting' or room.state == 'playing' and room.late_join == true
end

---@param room table
---@return integer? free nil in a room without seats for spectators
function Room.spectators_free(room)
  local seats = room.spectator_seats
  return seats and seats > 0 and seats - (room.spectating or 0) or nil
end

---@param room table
---@return boolean is_listed
---@return true? watch_only whether it is listed only for spectators
function Room.is_listed(room)
  if room.visibility ~= 'public' or room.locked or room.guild then
    return false, nil
  elseif room.players < room.capacity and Room.takes_players(room) then
    return true, nil
  end
  local is_watchable = (Room.spectators_free(room) or 0) > 0
  return is_watchable, is_watchable or nil
end

--- To the list, a match that is starting is in play already.
---@param room table
---@return 'waiting'|'playing'
function Room.listed_state(room)
  return room.state == 'waiting' and 'waiting' or 'playing'
end

--- The room's row in the list.
---@param room table
---@return table
function Room.row(room)
  local row = {
    id = room.id, bucket = room.bucket, name = room.name, host = room.host, players = room.players,
    capacity = room.capacity, score = room.score, created = room.created, has_password = room.password ~= nil,
    meta = room.meta, team_seats = room.teams and Team.most_free(room),
  }
  row.location = room.location
  if room.late_join or room.spectator_seats then
    local _, watch_only = Room.is_listed(room)
    row.state, row.spectators_free, row.watch_only = Room.listed_state(room), Room.spectators_free(room), watch_only
  end
  return row
end

--- Scaled so that a millisecond of freshness is worth 1.
---@param room table
function Room.rescore(room)
  local weights = Request.kind_rules.score
  local decay = math.exp(math.min(room.created - Clock.ms, 0) / 1000 / weights.decay_s)
  local fill = weights.fill_weight * room.players / room.capacity * decay
  room.score, room.scored = math.floor(fill * weights.freshness_s * 1000) + room.changed, Clock.ms
  if room.spectator_seats and select(2, Room.is_listed(room)) then
    -- In seconds, which is below every joinable room, so that a search for those can stop at the first such room.
    room.score = math.floor(room.changed / 1000)
  end
end

--- The room with its members, for the backend.
---@param room table
---@return table
function Room.view(room)
  local view, members, spectators = Room.row(room), {}, {}
  for _, member in ipairs(Group.members(room)) do
    table.insert(member.spectator and spectators or members, {
      id = member.id, name = member.name, team = member.team, ready = member.ready, connected = member.connected,
      data = member.data, role = member.role,
    })
  end
  view.version, view.state, view.visibility, view.locked = room.version, room.state, room.visibility, room.locked
  view.code, view.min_players, view.members, view.team_seats = room.code, room.min_players, Reply.list(members), nil
  view.data, view.teams, view.authors, view.location = room.data, room.teams, room.authors, nil
  view.guild = room.guild
  view.match, view.player_hosted, view.relay, view.backfill = room.match, room.player_hosted, room.relay, room.backfill
  view.late_join, view.spectator_seats, view.spectators = room.late_join, room.spectator_seats, Reply.list(spectators)
  return view
end

---@param room table
function Room.after_load(room)
  room.loaded.row, room.loaded.is_listed = Room.row(room), Room.is_listed(room)
end

--- A room whose row has changed counts as fresh, and gets a new score.
---@param room table
---@return string?
function Room.listing(room)
  local loaded, row = room.loaded, Room.row(room)
  local before = loaded.row or {}
  local looks_new = row.players ~= before.players or Room.is_listed(room) ~= loaded.is_listed or row.host ~= before.host
    or row.name ~= before.name or row.meta ~= before.meta or row.capacity ~= before.capacity
    or row.has_password ~= before.has_password or row.state ~= before.state or row.watch_only ~= before.watch_only
  if looks_new then
    room.changed, room.has_password = Clock.ms, row.has_password
    Room.rescore(room)
  end
  row.score, loaded.row = room.score, row
  -- Searches must learn of a move between teams or of a spectator, but neither earns the room a higher rank.
  loaded.is_row_new = looks_new or row.score ~= before.score or row.team_seats ~= before.team_seats
    or row.spectators_free ~= before.spectators_free or row.location ~= before.location
  return (loaded.is_row_new or loaded.restores) and cjson.encode(row) or nil
end

---@param room table
---@param listing string?
function Room.after_store(room, listing)
  local loaded, is_listed = room.loaded, Room.is_listed(room)
  if loaded.restores then
    redis.call('ZADD', Room.all, '0', room.id)
  end
  if listing and is_listed then
    List.put(room.id, Clock.digits(room.score), listing, loaded.is_row_new)
  elseif not is_listed and (loaded.is_listed or loaded.restores) then
    List.remove(room.id)
  end
  loaded.is_listed = is_listed
  if room.relay then
    Host.watch(room)
  end
  if room.backfill then
    Backfill.update(room)
  end
  if room.pool and room.state == 'starting' then
    Unassigned.add(room)
  elseif room.server then
    redis.call('SPUBLISH', MatchKeys.record(room.match), '')
  end
end

---@param id string
function Room.forget(id)
  List.remove(id)
  redis.call('ZREM', Room.all, id)
end

--- When a listed room's score will have lost a point, or after a minute if that is later.
---@param room table
---@return number
function Room.next_rescore(room)
  local weights = Request.kind_rules.score
  local points = (room.score - room.changed) / 1000 / weights.freshness_s
  if points <= 1 or not Room.is_listed(room) then
    return math.huge
  end
  return room.scored + math.max(math.ceil(-1000 * weights.decay_s * math.log(1 - 1 / points)), Room.LEAST_RESCORE_MS)
end

--- `state_ends` is when the room's match times out, and `lease_ends` when a game server's room expires.
---@param room table
---@return number
function Room.next_due(room)
  return math.min(Room.next_rescore(room), room.state_ends or math.huge, room.lease_ends or math.huge)
end

--- Players close their sockets while they are on the game server, and must find their seats again afterwards. A player
--- of a relayed match needs the socket to play, so there the seat is freed if somebody else could take it.
---@param room table
---@param member table
---@return boolean
function Room.keeps_seat(room, member)
  return room.state == 'playing' and not member.spectator and not (room.relay and room.late_join)
end

--- A relayed match cannot wait for the sweeper: see host.lua.
---@param room table
---@return boolean
function Room.sweeper_replaces_host(room)
  return room.state == 'playing' and not room.relay
end

--- A node that has all of a room's members publishes no relayed message, unless the room has this mark.
---@param group table
---@return boolean
function Room.note_second_node(group)
  if not Room.is_room(group) or group.has_seat_on_two_nodes then
    return false
  end
  group.has_seat_on_two_nodes = true
  redis.call('SPUBLISH', Group.key(group.id), '\255n')
  -- A new version would make the host's `if_version` fail, so only a relayed match gets one.
  return group.relay == true
end

Kind.note_second_node = Room.note_second_node
Kind.after_load, Kind.listing, Kind.after_store = Room.after_load, Room.listing, Room.after_store
Kind.forget, Kind.next_due, Kind.owns = Room.forget, Room.next_due, Room.is_room
Kind.keeps_seat, Kind.replaces_absent_host = Room.keeps_seat, Room.sweeper_replaces_host
