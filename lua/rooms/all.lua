-- A page of every room in a bucket, listed or not, in order of id.
-- Key: the bucket. Result: rooms; next, the id after which to go on.
-- include: lib/request, seats/lib/group, rooms/lib/room
-- flags: allow-oom

---@class Request
---@field count integer
---@field after? string
---@field ids? string[] the rooms to read, in place of those after `after`

local MAX_MEMBERS = 400

local from = Request.after and '(' .. Request.after or '-'
local ids = Request.ids or redis.call('ZRANGEBYLEX', Room.all, from, '+', 'LIMIT', 0, Request.count + 1)
local rooms, members = {}, 0
for index, id in ipairs(ids) do
  if index > Request.count or members > MAX_MEMBERS then
    return Reply.ok({ rooms = Reply.list(rooms), next = ids[index - 1] })
  end
  local room = Group.load(id)
  rooms[#rooms + 1] = room and Room.view(room)
  members = members + (room and Group.size(room) or 0)
end
return Reply.ok({ rooms = Reply.list(rooms) })
