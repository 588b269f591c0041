-- Removes a user's entry in one period.
-- Key: the board's partition. Result: nothing. Publishes if the top has changed.
-- include: lib/guard, lib/nonce, lib/request, boards/lib/board
-- flags: allow-oom

---@class Request
---@field user string
---@field period string
---@field named boolean whether the caller gave the period's id

if Nonce.recall() then
  return Reply.ok({})
end
local refusal = Board.refuse_unknown(Request.period, Request.named)
if refusal then
  return refusal
end
Board.remove(Request.period, Request.user)
Nonce.record('')
Board.publish()
return Reply.ok({})
