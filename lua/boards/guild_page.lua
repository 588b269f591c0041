-- Reads consecutive guilds of the ranking between them: from a position on, or around one guild.
-- Key: the board's partition. Result: total; rows of guild, score, members and rank; last, the last row's position.
-- include: lib/clock, lib/guard, lib/request, boards/lib/board
-- flags: allow-oom

---@class Request
---@field period string
---@field named boolean whether the caller gave the period's id
---@field first integer
---@field count integer
---@field around? string

local MAX_EXACT = 9007199254740991

local refusal = Board.refuse_unknown(Request.period, Request.named)
if refusal then
  return refusal
end
-- Where the lowest score wins, a sum would punish a guild for each member who plays.
local ranking = Board.key(Request.period, Request.descending and 'guild-sums' or 'guild-lowest')
local total, first, rows = redis.call('ZCARD', ranking), Request.first, {}
if Request.around then
  local at = Board.position(ranking, Request.around)
  first = at and math.max(1, math.min(at - math.floor(Request.count / 2), total - Request.count + 1)) or total + 1
end
local found = first <= total and Board.range(ranking, first, first + Request.count - 1) or {}
local above
for index = 1, #found, 2 do
  local exact = { score = found[index + 1] }
  Board.set_rank(exact, ranking, first + #rows, above)
  rows[#rows + 1] = {
    guild = found[index],
    score = Clock.digits(math.max(-MAX_EXACT, math.min(exact.score + 0, MAX_EXACT))),
    members = redis.call('ZCARD', Board.ranking(Request.period, found[index])),
    rank = exact.rank,
  }
  above = exact
end
return Reply.ok({ total = total, rows = Reply.list(rows), last = rows[1] and first + #rows - 1 })
