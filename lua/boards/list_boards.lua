-- Reads a page of the boards that a pattern has in a period, by name.
-- Key: the pattern's partition. Result: total; boards, each with its name and its number of ranked entries.
-- include: lib/guard, lib/request, boards/lib/board, boards/lib/pattern
-- flags: allow-oom

---@class Request
---@field period string
---@field named boolean whether the caller gave the period's id
---@field after string a board, or ''
---@field count integer

local refusal = Board.refuse_unknown(Request.period, Request.named)
if refusal then
  return refusal
end
local index, boards = Pattern.key(KEYS[1], Request.period, 'boards'), {}
for _, name in ipairs(redis.call('ZRANGEBYLEX', index, '(' .. Request.after, '+', 'LIMIT', 0, Request.count)) do
  Board.select(name)
  boards[#boards + 1] = { board = name, entries = redis.call('ZCARD', Board.ranking(Request.period)) }
end
return Reply.ok({ total = redis.call('ZCARD', index), boards = Reply.list(boards) })
