-- Deletes a period, a bounded part at a time.
-- include: boards/lib/pattern

local PeriodDeletion = { RANKINGS_PER_STEP = 200 }

--- Deletes up to `budget` of one board's rankings, and gives what is left of the budget. With 0 left, some may remain.
---@param keys string `<board>:p:<id>`
---@param budget number
---@return number
function PeriodDeletion.on_board(keys, budget)
  local guilds = redis.call('ZRANGE', keys .. ':guilds', 0, budget - 1)
  for _, guild in ipairs(guilds) do
    redis.call('UNLINK', keys .. ':guild:' .. guild)
    redis.call('ZREM', keys .. ':guilds', guild)
  end
  if #guilds < budget then
    redis.call('UNLINK', keys .. ':rank', keys .. ':entries', keys .. ':guild-sums', keys .. ':guild-lowest')
  end
  return math.max(budget - #guilds - 1, 0)
end

--- True once the period is gone.
---@param partition string
---@param period string
---@return boolean
function PeriodDeletion.step(partition, period)
  local boards, budget = Pattern.key(partition, period, 'boards'), PeriodDeletion.RANKINGS_PER_STEP
  for _, board in ipairs(redis.call('ZRANGE', boards, 0, budget - 1)) do
    budget = PeriodDeletion.on_board(Pattern.prefix(partition, board) .. ':p:' .. period, budget)
    if budget == 0 then
      return false
    end
    redis.call('ZREM', boards, board)
  end
  if PeriodDeletion.on_board(partition .. ':p:' .. period, budget) == 0 then
    return false
  end
  redis.call('UNLINK', Pattern.key(partition, period, 'users'), Pattern.key(partition, period, 'reported'))
  redis.call('ZREM', partition .. ':periods', period)
  redis.call('ZREM', partition .. ':unreported', period)
  return true
end
