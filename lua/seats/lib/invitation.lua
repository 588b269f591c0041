-- A group's invitations: <the group's key>:invited, a Hash of user -> `<when it ends> <who sent it>`.
-- include: lib/clock, seats/lib/group

local Invitation = { MOST = 200, FROM_ONE_MEMBER = 50 }

---@param group table
---@return string
function Invitation.key(group)
  return Group.key(group.id) .. ':invited'
end

--- Whether a kick has barred the user from the group. Such a user can neither be invited nor have invited anybody.
---@param group table
---@param user string
---@return boolean
function Invitation.was_kicked(group, user)
  for _, kicked in ipairs(group.kicked or {}) do
    if kicked == user then
      return true
    end
  end
  return false
end

--- Who sent an invitation, if it still holds.
---@param group table
---@param stored string|false
---@return string?
function Invitation.sender(group, stored)
  local ends, sender = string.match(stored or '', '^(%d+) (.*)$')
  return ends and ends + 0 > Clock.ms and not Invitation.was_kicked(group, sender) and sender or nil
end

--- Drops the invitations that have ended, and gives the users whom `member` has invited.
---@param group table
---@param member string
---@return string[]
function Invitation.sent_by(group, member)
  local fields, users = redis.call('HGETALL', Invitation.key(group)), {}
  for index = 1, #fields, 2 do
    local sender = Invitation.sender(group, fields[index + 1])
    if not sender then
      redis.call('HDEL', Invitation.key(group), fields[index])
    elseif sender == member then
      users[#users + 1] = fields[index]
    end
  end
  return users
end

--- Withdraws the invitations that `member` has sent.
---@param group table
---@param member string
function Invitation.withdraw(group, member)
  for _, invited in ipairs(Invitation.sent_by(group, member)) do
    redis.call('HDEL', Invitation.key(group), invited)
  end
end
