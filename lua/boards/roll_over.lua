-- One step after a period's end: names a period that is over and unreported, or deletes part of one that is too old.
-- Key: the board's partition. Result: step, which is `report` (with the period's id and starts, and the next of a
--   pattern's boards), `deleted` or `finished`; or only `now`, if `current` is not the current period.
-- include: lib/clock, lib/guard, lib/request, boards/lib/board, boards/lib/pattern, boards/lib/period_deletion
-- flags: allow-oom

---@class Request
---@field current Period
---@field past_periods integer how many to keep
---@field reported? string a period whose final standings have been sent
---@field through? string those of a pattern's boards have been sent only as far as this one

local BOARDS_PER_REPORT = 50

local current = Request.current
if not Board.is_current(current) then
  return Reply.ok({ now = Clock.ms })
end
Board.add_period(current)
if Request.reported and Request.through then
  redis.call('SET', Pattern.key(KEYS[1], Request.reported, 'reported'), Request.through)
elseif Request.reported then
  redis.call('ZREM', Board.unreported, Request.reported)
  Board.note_period(Request.reported)
end
-- A change of time zone moves the start of the current period.
if redis.call('ZADD', Board.unreported, 'XX', 'CH', current.starts, current.id) == 1 then
  Board.note_period(current.id)
end

local before = '(' .. Clock.digits(current.starts)
local over = redis.call('ZRANGEBYSCORE', Board.unreported, '-inf', before, 'WITHSCORES', 'LIMIT', 0, 1)
if over[1] then
  local after = '(' .. (redis.call('GET', Pattern.key(KEYS[1], over[1], 'reported')) or '')
  local index = Pattern.key(KEYS[1], over[1], 'boards')
  local boards = redis.call('ZRANGEBYLEX', index, after, '+', 'LIMIT', 0, BOARDS_PER_REPORT)
  return Reply.ok({ step = 'report', id = over[1], starts = tonumber(over[2]), boards = Reply.list(boards) })
elseif redis.call('ZCOUNT', Board.periods, '-inf', before) <= Request.past_periods then
  return Reply.ok({ step = 'finished' })
end

local oldest = redis.call('ZRANGE', Board.periods, 0, 0)[1]
if PeriodDeletion.step(KEYS[1], oldest) then
  Board.note_period(oldest)
end
return Reply.ok({ step = 'deleted' })
