-- A room's invitations: <room>:invited, a Hash of user -> `<when it ends> <who sent it>`.

local Invitation = { MOST = 200 }

---@param room table
---@return string
function Invitation.key(room)
  return Room.key(room.id) .. ':invited'
end

---@param room table
---@param user string
---@return boolean
function Invitation.admits(room, user)
  local ends, sender = string.match(redis.call('HGET', Invitation.key(room), user) or '', '^(%d+) (.*)$')
  for _, kicked in ipairs(room.kicked) do
    if kicked == sender then
      return false
    end
  end
  return ends ~= nil and ends + 0 > Clock.ms
end
