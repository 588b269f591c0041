-- The members of a party, if it is open to their friends.
-- Key: the party's shard. Result: users, if any.
-- include: lib/request, seats/lib/group
-- flags: allow-oom

---@class Request
---@field party string

local party, users = Group.load(Request.party), {}
for index, member in ipairs(party and party.open and Group.members(party) or {}) do
  users[index] = member.id
end
return Reply.ok({ users = Reply.list(users) })
