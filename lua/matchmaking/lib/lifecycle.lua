-- How the groups of a queue's bucket lose members and end.
-- include: lib/clock, seats/lib/kind, seats/lib/seat, rooms/lib/lifecycle, rooms/lib/match_record
-- include: matchmaking/lib/entry, matchmaking/lib/requeue

do
  local keep_room = Lifecycle.call_off

  --- When a queue's match is called off, its room ends, and the players return to the queue.
  ---@param room table
  local function call_off(room)
    local entries = MatchRecord.of(room).entries
    if not entries then
      -- This is a rematch, which the host started.
      return keep_room(room)
    end
    local has_timed_out = room.state_ends <= Clock.ms
    Lifecycle.end_room(room, 'closed')
    for _, kept in ipairs(entries) do
      kept.room.entry.was_unserved = kept.room.entry.was_unserved or has_timed_out or nil
      Requeue.restore(kept, room)
    end
  end

  Lifecycle.call_off = call_off
end

Kind.vacate, Kind.commit = Entry.either(Seat.vacate, Lifecycle.vacate), Entry.either(Entry.commit, Lifecycle.commit)
