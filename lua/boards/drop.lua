-- Removes those of a user's entries whose scores are still as given.
-- Key: the board's partition. Result: nothing. Publishes if a top has changed.
-- include: lib/guard, lib/nonce, lib/request, boards/lib/board
-- flags: allow-oom

---@class Request
---@field user string
---@field scores {board: string, period: string, score: integer}[] all in this partition

if Nonce.recall() then
  return Reply.ok({})
end
for _, given in ipairs(Request.scores) do
  Board.select(given.board)
  local entry = Board.entry(given.period, Request.user)
  if entry and tonumber(entry.score) == given.score then
    Board.remove(given.period, Request.user)
  end
end
Nonce.record('')
Board.publish()
return Reply.ok({})
