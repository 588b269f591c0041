-- Reads a user's entries in the periods that are kept, hidden ones too.
-- Key: the board's partition. Result: rows, each with its board and period; cursor.
-- include: lib/guard, lib/request, boards/lib/board, boards/lib/user_entries
-- flags: allow-oom

---@class Request
---@field user string

local rows = {}
local cursor = UserEntries.each(Request.user, function(period)
  local entry = Board.ranked_entry(period, Request.user)
  if entry then
    entry.board, entry.period, rows[#rows + 1] = Board.name, period, entry
  end
end)
return Reply.ok({ rows = Reply.list(rows), cursor = cursor })
