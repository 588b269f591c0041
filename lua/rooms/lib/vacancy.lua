-- Whether a room has seats for somebody. A seat can be held for a user for a short time:
--   the room's `holds`    user -> when the hold ends
--   <bucket>:hold:<user>  the id of the room in which a seat is held for the user
-- include: lib/clock, lib/request, seats/lib/group, seats/lib/invitation, seats/lib/store, lobby/lib/list
-- include: rooms/lib/backfill, rooms/lib/match_record, rooms/lib/room, rooms/lib/team

local Vacancy = {}

---@param user string
---@return string
function Vacancy.hold_key(user)
  return KEYS[1] .. ':hold:' .. user
end

--- The seats that `user` could take: those that are neither taken nor held for somebody else.
---@param room table
---@param user string
---@return integer
function Vacancy.free_seats(room, user)
  local free, holds, held = room.capacity - room.players, room.holds, 0
  if not holds then
    return free
  end
  for holder, ends in pairs(holds) do
    if ends <= Clock.ms then
      holds[holder] = nil
    elseif holder ~= user then
      held = held + 1
    end
  end
  return math.max(free - held, holds[user] and math.min(free, 1) or 0)
end

---@param room table
---@param seats integer
---@return table?
function Vacancy.unless_spectators_fit(room, seats)
  local free = Room.spectators_free(room)
  if not free then
    return Reply.refuse('room_full', 'spectate: the room has no seats for spectators', 'no_spectators')
  elseif free < seats then
    return seats == 1 and Reply.refuse('room_full', "every spectator's seat is taken", 'room_full')
      or Reply.refuse('room_full', "too few spectators' seats for your party", 'no_seats_for_party')
  end
end

--- In a queue's match, players can come back only to their own team and role, and not to outnumber the others.
---@param room table
---@param user string
---@param party_members table[]
---@return boolean
function Vacancy.has_own_seats(room, user, party_members)
  local record = MatchRecord.of(room)
  local players = { (MatchRecord.roster_entry(record, user)) }
  for _, other in ipairs(party_members) do
    players[#players + 1] = MatchRecord.roster_entry(record, other.id)
  end
  return Team.count(room, players[1].team) + #players <= room.queue.team_size and Backfill.has_seats(room, players)
end

--- Why `user` and the rest of their party cannot join, passwords aside.
---@param room table
---@param user string
---@param party_members table[]
---@param role 'spectator'|'former_player'|nil nil for a new player
---@return table?
function Vacancy.obstacle(room, user, party_members, role)
  local seats = 1 + #party_members
  if Invitation.was_kicked(room, user) then
    return Reply.refuse('forbidden', 'you were kicked from this room', 'kicked')
  end
  for _, other in ipairs(party_members) do
    if Invitation.was_kicked(room, other.id) then
      return Reply.refuse_because_of(other, 'forbidden', 'was kicked from this room', 'user_kicked')
    end
  end
  if room.locked and role ~= 'former_player' then
    return Reply.refuse('room_locked', 'the room is locked', 'room_locked')
  elseif role == 'spectator' then
    return Vacancy.unless_spectators_fit(room, seats)
  elseif role ~= 'former_player' and not Room.takes_players(room) then
    return Reply.refuse('room_locked', 'the room is in a match', 'in_match')
  elseif Vacancy.free_seats(room, user) < seats then
    return seats == 1 and Reply.refuse('room_full', 'every seat is taken or held', 'room_full')
      or Reply.refuse('room_full', 'too few seats for your party', 'no_seats_for_party')
  elseif role == 'former_player' and room.queue and not Vacancy.has_own_seats(room, user, party_members) then
    return Reply.refuse('room_full', 'a substitute has taken your seat', 'room_full')
  elseif room.teams and not Team.emptiest(room, seats) then
    return Reply.refuse('team_full', 'no team has seats for your whole party', 'no_seats_for_party')
  end
end

--- The room, if it is listed, they can all join it without a password, and it still fits the node's search.
---@param id string
---@param user string
---@param party_members table[]
---@param search {min_free: integer, state: string?, seen: integer} `seen` is when the node checked its filter
---@return table?
function Vacancy.open_room(id, user, party_members, search)
  local room = List.is_joinable(id) and Group.load(id)
  if not room or room.password or Vacancy.obstacle(room, user, party_members) or Group.member(room, user) then
    return nil
  elseif search.state and search.state ~= Room.listed_state(room) then
    return nil
  end
  return room.capacity - room.players >= search.min_free and (room.edited or 0) < search.seen and room or nil
end

--- Ends the user's hold in this bucket. If it is in `group`, the caller stores that.
---@param user string
---@param group table
function Vacancy.release_hold(user, group)
  local id = redis.call('GETDEL', Vacancy.hold_key(user))
  local other = id and id ~= group.id and Group.load(id)
  if group.holds then
    group.holds[user] = nil
  end
  if other and other.holds then
    other.holds[user] = nil
    Store.save(other)
  end
end
