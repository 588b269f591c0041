-- A game server asks the queue that made its match to fill the free seats, or to stop.
-- Key: the bucket. Result: the room's snapshot. Publishes the room, if that changes it.
-- include: lib/request, seats/lib/act, seats/lib/store, rooms/lib/act, rooms/lib/backfill

---@class Request
---@field match string
---@field enabled boolean

return Act.run(false, function(room)
  if room.match ~= Request.match then
    return Reply.refuse('conflict', 'match: the room is not in that match', 'no_such_match')
  elseif not room.queue then
    return Reply.refuse('conflict', 'match: only one that a queue made can be backfilled', 'not_queue_match')
  elseif Request.enabled ~= (room.backfill == true) then
    room.backfill = Request.enabled or nil
    Backfill.stop(room)
    Store.commit(room)
  end
end)
