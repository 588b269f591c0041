-- Reads a user's entry in each period that is kept, oldest first.
-- Key: the board. Result: rows, each with its period.
-- include: lib/guard, lib/request, boards/lib/board
-- flags: allow-oom

---@class Request
---@field user string

local rows = {}
for _, period in ipairs(redis.call('ZRANGE', Board.periods, 0, -1)) do
  local entry = Board.ranked_entry(period, Request.user)
  if entry then
    entry.period, rows[#rows + 1] = period, entry
  end
end
return Reply.ok({ rows = Reply.list(rows) })
