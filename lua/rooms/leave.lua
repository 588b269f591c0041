-- Ends a user's seat, and the room with its last member.
-- Key: the bucket. Request: rules, user, room?, nonce?. Result: the room's snapshot.
-- Publishes the room and its listing; may emit room.ended.

return Act.run(false, function(room)
  Seat.vacate(room, Request.user, 'left')
  Seat.commit(room)
end)
