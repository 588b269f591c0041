-- Reads the entries of some users, without their ranks. It leaves out those that are hidden.
-- Key: the board's partition. Result: rows.
-- include: lib/guard, lib/request, boards/lib/board
-- flags: allow-oom

---@class Request
---@field period string
---@field named boolean whether the caller gave the period's id
---@field users string[]

local refusal = Board.refuse_unknown(Request.period, Request.named)
if refusal then
  return refusal
end
local rows = {}
for _, user in ipairs(Request.users) do
  local entry = Board.scored_entry(Request.period, user)
  rows[#rows + 1] = entry and not entry.is_hidden and entry or nil
end
return Reply.ok({ rows = Reply.list(rows) })
