-- Players who enter a match in play: newcomers to a `late_join` room, and the match's own players who come back.
-- include: lib/request, seats/lib/admission, rooms/lib/event, rooms/lib/match_record, rooms/lib/team

-- Holds the 100 players with whom a match can start, beside the 100 who can have seats now.
local LateJoin = { MAX_ROSTER = 200 }

--- The joiner's entry in the roster, if they and all of their party have played in the room's match, on one team.
---@param room table
---@return table? entry
---@return boolean? joined_late whether any of them did
function LateJoin.former_player(room)
  local record = room.state == 'playing' and not Request.spectate and MatchRecord.load(room.match)
  if not record then
    return nil
  end
  local own, any_late = MatchRecord.roster_entry(record, Request.joiner.id)
  for _, other in ipairs(Request.party_members) do
    local theirs, joined_late = MatchRecord.roster_entry(record, other.id)
    if not (own and theirs) or theirs.team ~= own.team then
      return nil
    end
    any_late = any_late or joined_late
  end
  return own, any_late
end

--- Forgets the earliest late joiners who have left, so that a long match's record stays small.
---@param record table
function LateJoin.trim(record)
  local roster, index = record.roster, record.starters + 1
  while #roster > LateJoin.MAX_ROSTER and roster[index] do
    if roster[index].left then
      table.remove(roster, index)
    else
      index = index + 1
    end
  end
end

--- Seats the joiner and their party, commits, and puts them on the match's roster.
---@param room table
function LateJoin.admit(room)
  local former, seats = LateJoin.former_player(room), 1 + #Request.party_members
  local team = former and Team.free(room, former.team) >= seats and former.team or Team.emptiest(room, seats)
  Admission.admit(room, team)

  local record, newcomers = MatchRecord.of(room), {}
  record.starters = record.starters or #record.roster
  for _, user in ipairs({ Request.joiner, unpack(Request.party_members) }) do
    local player = MatchRecord.roster_entry(record, user.id)
    if player then
      -- The entry keeps its team, or a player could change to the winning side.
      player.name, player.rejoined = user.name, true
    else
      table.insert(record.roster, { id = user.id, name = user.name, team = team, left = false })
      table.insert(newcomers, user.id)
    end
  end
  LateJoin.trim(record)
  MatchRecord.store(record, room.state_ends)
  if newcomers[1] then
    Event.emit('room.joined', room, { match = room.match, users = newcomers })
  end
end
