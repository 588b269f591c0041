-- Goes through the places in a partition where one user may have an entry. A user can be on very many of a pattern's
-- boards, so one call visits only some, and answers with the `cursor` for the next.
-- include: lib/request, boards/lib/board, boards/lib/pattern

---@class Request
---@field cursor? {period: string, board: string} the last place that was visited

local UserEntries = { BOARDS_PER_CALL = 50 }

--- Calls `visit` with each period, after selecting the board.
---@param user string
---@param visit fun(period: string)
---@param only string? a period; by default, every one that is kept
---@return table? cursor
function UserEntries.each(user, visit, only)
  local periods, cursor = only and { only } or redis.call('ZRANGE', Board.periods, 0, -1), Request.cursor
  if not Pattern.covers(Board.table_name) then
    for _, period in ipairs(periods) do
      visit(period)
    end
    return nil
  end
  -- By id, so that the cursor holds even if its period has been deleted since.
  table.sort(periods)
  local left = UserEntries.BOARDS_PER_CALL
  for _, period in ipairs(periods) do
    if not cursor or period >= cursor.period then
      local from, to = Pattern.range_of(user, cursor and period == cursor.period and cursor.board or nil)
      local users = Pattern.key(KEYS[1], period, 'users')
      for _, member in ipairs(redis.call('ZRANGEBYLEX', users, from, to, 'LIMIT', 0, left)) do
        Board.select(string.sub(member, #user + 2))
        visit(period)
        left = left - 1
      end
      if left == 0 then
        return { period = period, board = Board.name }
      end
    end
  end
  return nil
end
