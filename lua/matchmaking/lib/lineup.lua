-- A lineup is what the matcher has chosen. It has `match`, the match's id, and `entries`, each with its `id`, its
-- `team` and its players' `roles`. For a new match it also has `create`, the fields of its room, and `terms`, what a
-- queue adds to those (rooms/lib/backfill.lua). For a match in play it has `room`, and `offer`, an id for asking to
-- accept.
-- include: lib/clock, seats/lib/answer, seats/lib/group, seats/lib/seat, seats/lib/store, rooms/lib/backfill
-- include: rooms/lib/event, rooms/lib/match, rooms/lib/match_record, rooms/lib/newcomers, rooms/lib/room
-- include: rooms/lib/team, matchmaking/lib/entry, matchmaking/lib/requeue, matchmaking/lib/waits

local Lineup = {}

--- Every player, with the seat that they are to get.
---@param lineup table
---@param entries table[] loaded, in the lineup's order
---@return table[]
function Lineup.players(lineup, entries)
  local players = {}
  for index, entry in ipairs(entries) do
    local chosen = lineup.entries[index]
    for number, summary in ipairs(cjson.decode(entry.entry.slip)[3]) do
      table.insert(players, {
        id = summary[1], name = assert(Group.member(entry, summary[1])).name, team = chosen.team,
        role = chosen.roles and chosen.roles[number], rating = summary[2],
        party = entry.capacity > 1 and entry.entry.party or nil, waited_ms = math.max(Clock.ms - entry.created, 0),
      })
    end
  end
  return players
end

--- Ends the entries, and seats their players.
---@param room table
---@param entries table[]
---@param players table[]
function Lineup.seat(room, entries, players)
  for _, entry in ipairs(entries) do
    Entry.finish(entry, 'matched')
  end
  for _, player in ipairs(players) do
    local member = Seat.take(room, player, player.team)
    member.ready, member.role, member.rating, member.party = true, player.role, player.rating, player.party
  end
  Waits.note(players, room.queue and room.queue.region)
end

--- Makes the room and starts its match, in the script that ends the entries, so that no crash comes between.
---@param lineup table
---@param entries table[]
function Lineup.start(lineup, entries)
  local room, kept = Room.new(lineup.create, nil), {}
  for field, value in pairs(lineup.terms or {}) do
    room[field] = value
  end
  Lineup.seat(room, entries, Lineup.players(lineup, entries))
  for _, entry in ipairs(entries) do
    kept[#kept + 1] = not entry.entry.is_outdated and Requeue.remember(entry) or nil
  end
  -- A match that loses any player before it begins is called off. The sweeper registers a room's code when it renews
  -- the room, so the renewal is due at once.
  room.min_players, room.renews = room.players, Clock.ms
  Store.commit(room)
  Event.emit('room.created', room)
  room.match = lineup.match
  Match.start(room, entries[1].entry.queue, kept)
end

--- The room of a match in play, if it still wants these substitutes.
---@param lineup table
---@param entries table[]
---@return table?
function Lineup.vacant_room(lineup, entries)
  local room = Group.load(lineup.room)
  if not (room and room.match == lineup.match and room.backfill and not room.locked) then
    return nil
  end
  local record, players = MatchRecord.of(room), Lineup.players(lineup, entries)
  for _, player in ipairs(players) do
    if MatchRecord.roster_entry(record, player.id) then
      return nil
    end
  end
  return Backfill.has_seats(room, players) and room or nil
end

---@param room table from Lineup.vacant_room
---@param lineup table
---@param entries table[]
function Lineup.substitute(room, lineup, entries)
  local players, smallest = Lineup.players(lineup, entries), math.huge
  Lineup.seat(room, entries, players)
  for _, team in ipairs(room.teams) do
    smallest = math.min(smallest, Team.count(room, team.name))
  end
  room.queue.team_size, room.offer = math.max(room.queue.team_size, smallest), nil
  Store.commit(room)
  Newcomers.enrol(room, players)
  Answer.effects.substitutes = #players
end

--- Lets the matcher offer the room's free seats to others.
---@param lineup table
function Lineup.release_room(lineup)
  local room = lineup.room and Group.load(lineup.room)
  if room and room.backfill then
    local offer = room.offer --[[@as table?]]
    room.offer = offer and offer.id ~= lineup.offer and offer or nil
    Store.save(room)
  elseif lineup.room then
    Backfill.remove(lineup.room)
  end
end
