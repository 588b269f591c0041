-- Rooms as a kind of group: what is stored and published of them, and their place in the bucket's list.
--   <bucket>:all  ZSet of every room's id, in order of bytes
-- include: lib/clock, lib/request, seats/lib/group, seats/lib/kind, lobby/lib/list

---@alias Weights {fill_weight: number, decay_s: number, freshness_s: number}
---@alias RoomRules {hold_ms: number, start_timeout_ms: number, match_max_ms: number, score: Weights, webhook: boolean}

---@class Request
---@field kind_rules RoomRules

local Room = { RESCORE_MS = 60000, all = KEYS[1] .. ':all' }

--- A queue's bucket also holds the queue's entries. Groups that are not rooms are stored with `hidden`.
---@param group table
---@return boolean
function Room.is_room(group)
  return not group.hidden
end

--- A room from the fields that the node sent. The caller commits it.
---@param fields table
---@param author string? the player who makes it
---@return table
function Room.new(fields, author)
  local room = Group.new(fields)
  room.lease_ends = room.lease_ms and Clock.ms + room.lease_ms
  room.authors = { name = author, meta = room.meta ~= '{}' and author or nil, data = room.data and author }
  return room
end

---@param room table
---@return boolean
function Room.is_listed(room)
  return room.visibility == 'public' and room.state == 'waiting' and not room.locked and #room.members < room.capacity
end

--- Text that changes exactly when the room's row in the list does.
---@param room table
---@return string
function Room.appearance(room)
  local parts = { Room.is_listed(room) and 1 or 0, room.password and 1 or 0, #room.members, room.capacity }
  return table.concat({ table.concat(parts, ' '), room.host or '', room.name, room.meta }, '\n')
end

--- Scaled so that a millisecond of freshness is worth 1.
---@param room table
function Room.rescore(room)
  local weights = Request.kind_rules.score
  local decay = math.exp(math.min(room.created - Clock.ms, 0) / 1000 / weights.decay_s)
  local fill = weights.fill_weight * #room.members / room.capacity * decay
  room.score, room.scored = math.floor(fill * weights.freshness_s * 1000) + room.changed, Clock.ms
end

--- The most seats that one team has free, which is the largest party that can join.
---@param room table
---@return integer
function Room.team_seats(room)
  local taken, most = {}, 0
  for _, member in ipairs(room.members) do
    local team = member.team or ''
    taken[team] = (taken[team] or 0) + 1
  end
  for _, team in ipairs(room.teams) do
    most = math.max(most, team.size - (taken[team.name] or 0))
  end
  return most
end

--- The room as its members see it.
---@param room table
---@return table
function Room.view(room)
  local view = Group.view(room)
  view.data, view.teams, view.authors = room.data, room.teams, room.authors
  view.match, view.player_hosted = room.match, room.player_hosted
  return view
end

---@param room table
function Room.after_load(room)
  room.loaded.appearance = Room.appearance(room)
end

--- A room whose row has changed counts as fresh, and gets a new score.
---@param room table
---@return table
function Room.listing(room)
  local appearance, loaded = Room.appearance(room), room.loaded
  loaded.appearance, loaded.looks_new = appearance, appearance ~= loaded.appearance
  if loaded.looks_new then
    room.changed = Clock.ms
    Room.rescore(room)
  end
  local listing = Group.listing(room)
  listing.team_seats = room.teams and Room.team_seats(room)
  return listing
end

---@param room table
---@param listing table
---@param is_listing_new boolean
function Room.after_store(room, listing, is_listing_new)
  redis.call('ZADD', Room.all, 0, room.id)
  if Room.is_listed(room) then
    -- Searches must learn of a move between teams, but it earns the room no higher rank.
    local changed = room.loaded.looks_new or room.teams ~= nil and is_listing_new
    List.put(room.id, listing.score, room.loaded.fields.listing, changed)
  else
    List.remove(room.id)
  end
end

---@param id string
function Room.forget(id)
  List.remove(id)
  redis.call('ZREM', Room.all, id)
end

---@param room table
---@return table
function Room.snapshot(room)
  local snapshot = Group.snapshot(room, Room.view)
  snapshot.address = room.address
  return snapshot
end

--- `state_ends` is when the room's match times out, and `lease_ends` when a game server's room expires.
---@param room table
---@return number
function Room.next_due(room)
  return math.min(room.scored + Room.RESCORE_MS, room.state_ends or math.huge, room.lease_ends or math.huge)
end

--- Players close their sockets while they are on the game server, and must find their seats again afterwards.
---@param room table
---@return boolean
function Room.is_playing(room)
  return room.state == 'playing'
end

Kind.after_load, Kind.listing, Kind.after_store = Room.after_load, Room.listing, Room.after_store
Kind.forget, Kind.snapshot, Kind.next_due, Kind.owns = Room.forget, Room.snapshot, Room.next_due, Room.is_room
Kind.keeps_seats, Kind.replaces_absent_host = Room.is_playing, Room.is_playing
