-- Counts mail or a trade, which is stored in the database.
-- Key: the user's shard. Result: nothing.
-- include: lib/guard, lib/nonce, lib/request, offline/lib/missed

---@class Request
---@field user string
---@field entry Missed.Entry
---@field window_ms integer
---@field time integer when it came

if not Nonce.recall() and Missed.add(KEYS[1], Request.user, Request.entry, Request.window_ms, Request.time) then
  Nonce.record('')
end
return Reply.ok({})
