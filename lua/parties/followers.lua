-- Whom a leader takes into a room or a queue: the rest of the party, except those who have been away for long.
-- Key: the party's shard. Result: members ({id, name, traits}), if any.
-- include: lib/clock, lib/request, seats/lib/deadline, seats/lib/group
-- flags: allow-oom

---@class Request
---@field user string

local party, followers = Group.of(Request.user), {}
if party and party.players > 1 and party.host ~= Request.user then
  return Reply.refuse('forbidden', 'the leader chooses for the party; to go alone, set solo', 'leader_chooses')
end
for _, member in ipairs(party and Group.members(party) or {}) do
  if member.id ~= Request.user and Deadline.absent_from(member) > Clock.ms then
    if not member.connected then
      return Reply.refuse_because_of(member, 'not_ready', 'is not connected', 'user_not_connected')
    end
    followers[#followers + 1] = { id = member.id, name = member.name, traits = member.traits }
  end
end
return Reply.ok({ members = Reply.list(followers) })
