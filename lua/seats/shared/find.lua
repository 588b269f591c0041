-- Finds the group in this bucket where a user has a seat, and brings the seat up to date with what the node knows.
-- Key: the bucket. Result: the group's snapshot, if any.
-- Publishes the group if the user had been disconnected, or has a new name.
-- include: lib/request, seats/lib/answer, seats/lib/group, seats/lib/lease, seats/lib/store

---@class Request
---@field user string
---@field take_lease boolean
---@field name? string
---@field traits? string
---@field blocks_somebody boolean

local group, member = Group.of(Request.user)
if not (group and member) then
  return Answer.of(nil)
end
if Request.blocks_somebody then
  member.blocks_nobody = nil
end
member.traits = Request.traits or member.traits
local is_renamed = Request.name ~= nil and Request.name ~= member.name
member.name = Request.name or member.name
local is_behind = group.version < (Request.known_version or 0)
if Request.take_lease and Lease.take(group, member) or is_renamed or is_behind then
  Store.commit(group)
elseif Request.take_lease then
  Store.save(group)
end
return Answer.of(group)
