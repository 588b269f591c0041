-- One step after a period's end: names a period that is over and unreported, or deletes part of one that is too old.
-- Key: the board. Result: step, which is `report` (with the period's id and starts), `deleted` or `finished`;
--   or only `now`, if `current` is not the current period.
-- include: lib/clock, lib/guard, lib/request, boards/lib/board
-- flags: allow-oom

---@class Request
---@field current Period
---@field past_periods integer how many to keep
---@field reported? string a period whose final standings have been sent

local GUILDS_PER_CALL = 200

local current = Request.current
if not Board.is_current(current) then
  return Reply.ok({ now = Clock.ms })
end
Board.add_period(current)
if Request.reported then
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
  return Reply.ok({ step = 'report', id = over[1], starts = tonumber(over[2]) })
elseif redis.call('ZCOUNT', Board.periods, '-inf', before) <= Request.past_periods then
  return Reply.ok({ step = 'finished' })
end

local oldest = redis.call('ZRANGE', Board.periods, 0, 0)[1]
local guilds = redis.call('ZRANGE', Board.key(oldest, 'guilds'), 0, GUILDS_PER_CALL - 1)
for _, guild in ipairs(guilds) do
  redis.call('UNLINK', Board.ranking(oldest, guild))
  redis.call('ZREM', Board.key(oldest, 'guilds'), guild)
end
if #guilds < GUILDS_PER_CALL then
  redis.call('UNLINK', Board.ranking(oldest), Board.key(oldest, 'entries'))
  redis.call('UNLINK', Board.key(oldest, 'guild-sums'), Board.key(oldest, 'guild-lowest'))
  redis.call('ZREM', Board.periods, oldest)
  Board.note_period(oldest)
end
return Reply.ok({ step = 'deleted' })
