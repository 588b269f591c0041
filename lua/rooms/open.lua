-- The backend makes an empty room for a game server.
-- Key: the bucket. Result: the room's snapshot. Publishes the room and its listing; emits room.created.
-- include: lib/nonce, lib/request, seats/lib/answer, seats/lib/group, seats/lib/store, rooms/lib/event, rooms/lib/room

---@class Request
---@field create table the room's fields

local earlier = Nonce.recall()
if earlier then
  return Answer.of(Group.load(earlier))
end
local room = Room.new(Request.create, nil)
Store.commit(room)
Nonce.record(room.id)
Event.emit('room.created', room)
return Answer.of(room)
