-- Removes a user's entries in every period that is kept.
-- Key: the board's partition. Result: cursor. Publishes if a top has changed.
-- include: lib/guard, lib/request, boards/lib/board, boards/lib/user_entries
-- flags: allow-oom

---@class Request
---@field user string

local cursor = UserEntries.each(Request.user, function(period)
  Board.remove(period, Request.user)
end)
Board.publish()
return Reply.ok({ cursor = cursor })
