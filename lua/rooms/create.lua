-- Makes a room, with the user as its host; with no user, an empty one for the backend.
-- Key: the bucket. Request: rules, create, user?, deadline?, nonce?. Result: the room's snapshot.
-- Publishes the room and its listing; emits room.created.

if Request.user then
  return Entry.precheck(nil) or Entry.admit(Entry.new_room())
end
local earlier = Nonce.recall()
return earlier and Event.reply(Room.load(earlier)) or Entry.admit(Entry.new_room())
