-- Removes those of a user's entries whose scores are still as given.
-- Key: the board. Result: nothing. Publishes if the top has changed.
-- include: lib/guard, lib/nonce, lib/request, lib/version, boards/lib/board
-- flags: allow-oom

---@class Request
---@field user string
---@field scores {board: string, period: string, score: integer}[]

if Nonce.recall() then
  return Reply.ok({})
end
local top_changed = false
for _, given in ipairs(Request.scores) do
  local entry = given.board == Board.name and Board.entry(given.period, Request.user)
  if entry and tonumber(entry.score) == given.score then
    top_changed = Board.remove(given.period, Request.user) or top_changed
  end
end
Nonce.record('')
if top_changed then
  Version.publish(KEYS[1], {})
end
return Reply.ok({})
