-- Takes an erased user's name, and the reasons given by them or about them, out of one page of the mutes or the bans.
-- Key: a shard of users. Result: next, the `after` of the next page, unless this was the last.
-- include: lib/guard, lib/request, sanctions/lib/index, sanctions/lib/restrictions
-- flags: allow-oom

---@class Request
---@field user string
---@field needle string text that every sanction with the user's id contains
---@field index 'bans'|'mutes'
---@field after string

local PAGE_SIZE = 200

local shard = KEYS[1]
local members = SanctionIndex.page(shard, Request.index, Request.after, PAGE_SIZE)
for _, member in ipairs(members) do
  local target, field = SanctionIndex.parse(member)
  local key = Restrictions.key(shard, target)
  local stored = redis.call('HGET', key, field)
  local sanction = stored and string.find(stored, Request.needle, 1, true) and cjson.decode(stored)
  for _, person in ipairs(sanction and { sanction.user, sanction.by } or {}) do
    if person.id == Request.user then
      person.name, sanction.reason = 'Erased', nil
      redis.call('HSET', key, field, cjson.encode(sanction))
      Changes.note(shard, 'sanctions', target)
    end
  end
end
return Reply.ok({ next = members[PAGE_SIZE] })
