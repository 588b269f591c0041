-- A lineup is a match that the matcher has chosen: `create`, the fields of its room; `match`, its id; and `entries`,
-- each with its `id` and `team`.
-- include: lib/clock, seats/lib/group, seats/lib/seat, seats/lib/store, rooms/lib/event, rooms/lib/match
-- include: rooms/lib/room, matchmaking/lib/entry, matchmaking/lib/requeue

local Lineup = {}

--- Ends the entries, seats their members in a new room, and starts its match. One script does all three, so that no
--- crash comes between.
---@param lineup table
---@param entries table[] loaded, in the lineup's order
function Lineup.start(lineup, entries)
  local room, kept = Room.new(lineup.create, nil), {}
  for index, entry in ipairs(entries) do
    Entry.finish(entry, 'matched')
    kept[index] = Requeue.remember(entry)
    for _, member in ipairs(Group.members(entry)) do
      Seat.take(room, member, lineup.entries[index].team).ready = true
    end
  end
  -- The sweeper registers a room's code when it renews the room, so the renewal is due at once.
  room.renews = Clock.ms
  Store.commit(room)
  Event.emit('room.created', room)
  room.match = lineup.match
  Match.start(room, entries[1].entry.queue, kept)
end
