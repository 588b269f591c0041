-- Seats a user in the first of some rooms that has a seat, or else makes one.
-- Key: the bucket.
-- Request: rules, user, deadline, nonce?; candidates, which fitted the filter at the time `seen`; min_free;
--   filter, a digest; create?, with the filter's digest in `quick_filter` if the new room would fit it;
--   insist, to stop asking for another look at the list.
-- Result: the room's snapshot, or none if there was no seat. Publishes and emits as create and join do.

local REMEMBERED = 20

local settled = Entry.precheck(nil)
if settled then
  return settled
end

local user = Request.user.id
for _, id in ipairs(Request.candidates) do
  local room = Entry.open_room(id, user)
  if room then
    return Entry.admit(room)
  end
end

-- Simultaneous callers all saw the list without the rooms that the first of them have made since.
local latest, unseen = KEYS[1] .. ':quick', false
for _, id in ipairs(redis.call('LRANGE', latest, 0, -1)) do
  local room = Entry.open_room(id, user)
  if room and (not Request.filter or room.quick_filter == Request.filter) then
    return Entry.admit(room)
  end
  unseen = unseen or room ~= nil and room.created >= Request.seen
end
if not Request.create or unseen and not Request.insist then
  return Event.reply(nil)
end

local room = Entry.new_room()
redis.call('RPUSH', latest, room.id)
redis.call('LTRIM', latest, -REMEMBERED, -1)
redis.call('PEXPIRE', latest, Room.RESCORE_MS)
return Entry.admit(room)
