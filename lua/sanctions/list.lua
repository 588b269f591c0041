-- A page of a shard's bans or mutes.
-- Key: the shard. Arguments: index (bans or mutes), after (a member of the index, or ''), count.
-- Result: for each sanction, its member of the index, and its JSON or nil if its time is up.
-- include: lib/guard, sanctions/lib/index, sanctions/lib/restrictions
-- flags: allow-oom

local shard, index, after, count = KEYS[1], unpack(ARGV)
local page = {}
for _, member in ipairs(SanctionIndex.page(shard, index, after, count)) do
  local user, field = SanctionIndex.parse(member)
  local stored = redis.call('HGET', Restrictions.key(shard, user), field)
  page[#page + 1] = { member, Restrictions.in_force(stored) and stored or false }
end
return page
