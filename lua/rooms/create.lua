-- Makes a room, with the user as its host; with no user, an empty one for the backend.
-- Key: the bucket. Request: rules, create, user?, deadline?, nonce?. Result: the room's snapshot.
-- Publishes the room and its listing; emits room.created.

local room = Entry.new_room(Request.create)
if Request.user then
  return Entry.precheck(nil) or Entry.obstacle(room, Request.user.id) or Entry.admit(room)
end
local earlier = Nonce.recall()
return earlier and Event.reply(Room.load(earlier)) or Entry.admit(room)
