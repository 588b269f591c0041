-- Adds to the roster of a match in play.
-- include: rooms/lib/event, rooms/lib/match_record

-- Holds the 100 players with whom a match can start, beside the 100 who can have seats now.
local Newcomers = { MAX_ROSTER = 200 }

--- Forgets the earliest late joiners who have left, so that a long match's record stays small.
---@param record table
function Newcomers.trim(record)
  local roster, index = record.roster, record.starters + 1
  while #roster > Newcomers.MAX_ROSTER and roster[index] do
    if roster[index].left then
      table.remove(roster, index)
    else
      index = index + 1
    end
  end
end

--- Call it once they have seats, and the room is committed.
---@param room table
---@param members table[]
function Newcomers.enrol(room, members)
  local record, users = MatchRecord.of(room), {}
  record.starters = record.starters or #record.roster
  for _, member in ipairs(members) do
    local player = MatchRecord.roster_entry(record, member.id)
    if player then
      -- The entry keeps its team, or a player could change to the winning side.
      player.name, player.rejoined, player.deserted = member.name, true, nil
    else
      player = MatchRecord.new_entry(member)
      player.substitute = record.queue and true
      table.insert(record.roster, player)
      table.insert(users, member.id)
    end
  end
  Newcomers.trim(record)
  MatchRecord.store(record, room.state_ends)
  if users[1] then
    Event.emit('room.joined', room, { match = room.match, users = users, roster = record.queue and record.roster })
  end
end
