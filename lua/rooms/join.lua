-- Seats a user in a room.
-- Key: the bucket. Request: rules, user, deadline, room, code?, password? (its digest), nonce?.
-- Result: the room's snapshot. Publishes the room and its listing.

local settled = Entry.precheck(Request.room)
if settled then
  return settled
end

local room = Room.load(Request.room)
local is_invited = room and (room.password or room.visibility ~= 'public') and Invitation.admits(room, Request.user.id)
local reachable = room
  and (Request.code and Request.code == room.code or not Request.code and (room.visibility == 'public' or is_invited))
if not (room and reachable) then
  return Reply.refuse('not_found', 'there is no such room')
end
local member = Room.member(room, Request.user.id)
if member then
  -- The seat was there all along, and only its key had been lost.
  redis.call('SET', Room.seat_key(member.id), room.id, 'PX', Room.TTL_MS)
  return Entry.precheck(room.id)
end
local obstacle = Entry.obstacle(room, Request.user.id)
if obstacle then
  return obstacle
elseif is_invited then
  redis.call('HDEL', Invitation.key(room), Request.user.id)
elseif room.password and room.password ~= Request.password then
  return Reply.refuse('wrong_password', Request.password and 'password: is wrong' or 'password: this room needs one')
end
return Entry.admit(room)
