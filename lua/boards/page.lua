-- Reads consecutive entries: from the top, after a cursor, or around a user.
-- Key: the board's partition. Result: version, total, rows, has_more; with `around`, that user's rank if they have one.
-- include: lib/guard, lib/request, lib/version, boards/lib/board
-- flags: allow-oom

---@class Request
---@field period string
---@field named boolean whether the caller gave the period's id
---@field guild? string
---@field count integer
---@field after? {score: string, stamp: integer}
---@field around? string a user

local refusal = Board.refuse_unknown(Request.period, Request.named)
if refusal then
  return refusal
end
local ranking = Board.ranking(Request.period, Request.guild)

--- Counts the entries up to and including a cursor. The cursor's own entry may have moved since, so this is a
--- binary search among the entries with its score.
---@param score string
---@param stamp number
---@return number
local function count_through(score, stamp)
  local low = Board.count_better(ranking, score)
  local high = low + redis.call('ZCOUNT', ranking, score, score)
  while low < high do
    local middle = math.ceil((low + high) / 2)
    local other = tonumber((Board.split(Board.range(ranking, middle, middle)[1])))
    if other == stamp or (other > stamp) == Request.descending then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end

local first, count = 1, Request.count
if Request.after then
  first = count_through(Request.after.score, Request.after.stamp) + 1
elseif Request.around then
  local entry = Board.entry(Request.period, Request.around, '')
  local position = entry and Board.position(ranking, entry.stamp .. entry.user)
  if position then
    first = math.max(1, math.min(position - math.floor(count / 2), redis.call('ZCARD', ranking) - count + 1))
  else
    count = 0
  end
end

local rows = Board.rows(Request.period, ranking, first, count)
local rank
for _, row in ipairs(rows) do
  rank = row.user == Request.around and row.rank or rank
end
local total = redis.call('ZCARD', ranking)
return Reply.ok({
  version = Version.of(Board.prefix),
  total = total,
  rows = Reply.list(rows),
  has_more = first + #rows <= total,
  rank = rank,
})
