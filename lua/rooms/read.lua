-- A room, for the backend.
-- Key: the bucket. Request: room. Result: its snapshot, if it exists.

return Event.reply(Room.load(Request.room))
