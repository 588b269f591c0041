-- Hides a banned user's entries in every period that is kept, or puts them back once the ban is over.
-- Key: the board's partition. Result: cursor. Publishes if a top has changed.
-- include: lib/guard, lib/request, boards/lib/bans, boards/lib/board, boards/lib/user_entries
-- flags: allow-oom

---@class Request
---@field user string
---@field ban BanReading

local ban = Bans.latest(Request.user, Request.ban)
Bans.note_change(Request.user, ban)
local cursor = UserEntries.each(Request.user, function(period)
  local entry = Board.scored_entry(period, Request.user)
  if entry and (entry.is_hidden or false) ~= ban.is_banned then
    Board.update(period, entry, { is_hidden = ban.is_banned })
  end
end)
Board.publish()
return Reply.ok({ cursor = cursor })
