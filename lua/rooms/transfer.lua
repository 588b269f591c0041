-- The host hands the room to another member.
-- Key: the bucket. Result: the room's snapshot. Publishes the room and its listing.
-- include: lib/request, seats/lib/act, seats/lib/store, rooms/lib/act, rooms/lib/check

---@class Request
---@field target string

return Act.run(true, function(room)
  local refusal = Check.unless_waiting(room) or Act.unless_member(room, Request.target)
    or Check.unless_player(room, Request.target)
  if refusal then
    return refusal
  end
  room.host = Request.target
  Store.commit(room)
end)
