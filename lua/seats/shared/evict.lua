-- Ends a second seat, which a failover or a lost key has left beside the user's real one.
-- Key: the bucket. Result: the group's snapshot, even if it has ended. Publishes as leave.lua does.
-- include: lib/request, seats/lib/answer, seats/lib/group, seats/lib/kind

---@class Request
---@field user string
---@field group string
---@field before integer a seat taken since then is left alone

local group = Group.load(Request.group)
local member = group and Group.member(group, Request.user)
if group and member and member.since < Request.before then
  Kind.vacate(group, member.id, 'left')
  Kind.commit(group)
end
return Answer.of(group or Group.ended(Request.group))
