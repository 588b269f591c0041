-- Removes a user's entry.
-- Key: the board. Result: nothing. Publishes if the top has changed.
-- include: lib/guard, lib/nonce, lib/request, lib/version, boards/lib/board
-- flags: allow-oom

---@class Request
---@field user string
---@field period? string without it, every period that is kept
---@field named? boolean whether the caller gave the period's id

if Nonce.recall() then
  return Reply.ok({})
end
local refusal = Board.refuse_unknown(Request.period, Request.named)
if refusal then
  return refusal
end
local top_changed = false
for _, period in ipairs(Request.period and { Request.period } or redis.call('ZRANGE', Board.periods, 0, -1)) do
  top_changed = Board.remove(period, Request.user) or top_changed
end
Nonce.record('')
if top_changed then
  Version.publish(KEYS[1], {})
end
return Reply.ok({})
