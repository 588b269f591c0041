-- Puts a user's new name on their entries in every period that is kept, unless the backend gave an entry another name.
-- Key: the board's partition. Result: cursor. Publishes if a top has changed.
-- include: lib/guard, lib/request, boards/lib/board, boards/lib/user_entries
-- flags: allow-oom

---@class Request
---@field user string
---@field name string
---@field former string their previous name, or empty

local cursor = UserEntries.each(Request.user, function(period)
  local entry = Board.scored_entry(period, Request.user)
  if entry and entry.name ~= Request.name and (entry.follows or entry.name == Request.former) then
    Board.update(period, entry, { name = Request.name, follows = true })
  end
end)
Board.publish()
return Reply.ok({ cursor = cursor })
