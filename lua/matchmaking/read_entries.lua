-- The entries that an external matcher has proposed.
-- Key: the queue's bucket. Result: earlier, the answer to the first request with this nonce; or else entries, the
-- summary and order of each that can be matched.
-- include: lib/nonce, lib/request, seats/lib/group, matchmaking/lib/entry, matchmaking/lib/pool
-- flags: allow-oom

---@class Request
---@field entries string[]

local earlier, found = Nonce.recall(), {}
for _, id in ipairs(earlier and {} or Request.entries) do
  local entry = (Group.load(id) or {}).entry
  if entry and redis.call('ZSCORE', Pool.waiting, entry.slip) then
    table.insert(found, { entry.slip, entry.order })
  end
end
return Reply.ok({ earlier = earlier or nil, entries = Reply.list(found) })
