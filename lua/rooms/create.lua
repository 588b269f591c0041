-- Makes a room, with the joiner as its host.
-- Key: the bucket. Result: the room's snapshot. Publishes the room and its listing; emits room.created.
-- include: lib/each_request, lib/request, seats/lib/admission, rooms/lib/entrance, rooms/lib/guild_only
-- include: rooms/lib/room, rooms/lib/vacancy

---@class Request
---@field create table the room's fields

return Requests.each(function()
  local user = Request.joiner.id
  local room = Room.new(Request.create, user)
  return Admission.precheck(nil) or GuildOnly.obstacle(room) or Vacancy.obstacle(room, user, Request.party_members)
    or Entrance.admit(room)
end)
