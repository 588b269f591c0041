-- The boards of a pattern, such as `laps@monza` of `laps@*`, share its partition and its periods. A board exists only
-- while it has entries.
--   <partition>:(<board>)        stands for `<board>` in the keys of one board's periods, and is its channel
--   <partition>:p:<id>:boards    ZSet, by name: the boards that have entries in the period
--   <partition>:p:<id>:users     ZSet, by name: `<user>\n<board>` for each of those entries
--   <partition>:p:<id>:reported  the last board whose final standings have been sent

local Pattern = {}

--- True for a pattern, and for each of its boards.
---@param name string
---@return boolean
function Pattern.covers(name)
  return string.find(name, '@', 1, true) ~= nil
end

--- The start of the names of a board's keys. A board of its own has its whole partition.
---@param partition string
---@param board string
---@return string
function Pattern.prefix(partition, board)
  return Pattern.covers(board) and partition .. ':(' .. board .. ')' or partition
end

---@param partition string
---@param period string
---@param name 'boards'|'users'|'reported'
---@return string
function Pattern.key(partition, period, name)
  return partition .. ':p:' .. period .. ':' .. name
end

--- The bounds of a user's part of `users`. No id has a control character.
---@param user string
---@param after string? a board
---@return string from
---@return string to
function Pattern.range_of(user, after)
  return '(' .. user .. '\n' .. (after or ''), '(' .. user .. '\v'
end

--- Follows the storing of an entry.
---@param partition string
---@param board string
---@param period string
---@param user string
function Pattern.add(partition, board, period, user)
  if Pattern.covers(board) then
    redis.call('ZADD', Pattern.key(partition, period, 'boards'), 0, board)
    redis.call('ZADD', Pattern.key(partition, period, 'users'), 0, user .. '\n' .. board)
  end
end

--- Follows the removal of an entry.
---@param partition string
---@param board string
---@param period string
---@param user string
function Pattern.remove(partition, board, period, user)
  if Pattern.covers(board) then
    redis.call('ZREM', Pattern.key(partition, period, 'users'), user .. '\n' .. board)
    if redis.call('EXISTS', Pattern.prefix(partition, board) .. ':p:' .. period .. ':entries') == 0 then
      redis.call('ZREM', Pattern.key(partition, period, 'boards'), board)
    end
  end
end
