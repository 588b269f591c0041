-- Players who enter a match in play: newcomers to a `late_join` room, and the match's own players who come back.
-- include: lib/request, seats/lib/admission, seats/lib/seat, rooms/lib/match_record, rooms/lib/newcomers
-- include: rooms/lib/team

local LateJoin = {}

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

--- Seats the joiner and their party, commits, and puts them on the match's roster.
---@param room table
function LateJoin.admit(room)
  local former, users = LateJoin.former_player(room), { Request.joiner, unpack(Request.party_members) }
  local team = former and Team.free(room, former.team) >= #users and former.team or Team.emptiest(room, #users)
  local record, members = MatchRecord.of(room), {}
  for index, user in ipairs(users) do
    local member, earlier = Seat.take(room, user, team), MatchRecord.roster_entry(record, user.id) or {}
    member.role, member.rating, member.party, members[index] = earlier.role, earlier.rating, earlier.party, member
  end
  Admission.admit(room, team)
  Newcomers.enrol(room, members)
end
