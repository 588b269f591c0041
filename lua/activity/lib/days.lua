-- Which users of a shard were active on which day. A day is counted from 1970 in UTC, and a user's bit is their number
-- from lua/cards/lib/user_number.lua.
--   <shard>:seen              Bitmap: ever active
--   <shard>:day:<day>:active  Bitmap: active on that day
--   <shard>:day:<day>:new     Bitmap: active for the first time on that day
--   <shard>:day:<day>:month   Bitmap: active in the month that begins on that day
--   <shard>:day:<day>:counts  Hash: the bits set in those three, and `back:<n>`, how many of :new came n days later
-- The counts rise as bits are set, so no script reads a whole bitmap, and they outlast the bitmaps and erasures.
-- include: lib/clock

-- Bitmaps cover the longest month and the longest retention, and a login that is reported a day late.
local Days = { MS = 86400000, BITMAPS_KEPT = 33, BITMAPS = { 'active', 'new', 'month' }, RETENTION_DAYS = { 1, 7, 30 } }

---@param shard string
---@param day string|number
---@param part string
---@return string
function Days.key(shard, day, part)
  return shard .. ':day:' .. day .. ':' .. part
end

--- The days whose bitmap of this kind has the number, oldest first.
---@param shard string
---@param number number
---@param bitmap string
---@return number[]
function Days.having(shard, number, bitmap)
  local today, days = math.floor(Clock.ms / Days.MS), {}
  for day = today - Days.BITMAPS_KEPT, today + 1 do
    if redis.call('GETBIT', Days.key(shard, day, bitmap), number) == 1 then
      days[#days + 1] = day
    end
  end
  return days
end

---@param shard string
---@param number number
function Days.clear(shard, number)
  for _, bitmap in ipairs(Days.BITMAPS) do
    for _, day in ipairs(Days.having(shard, number, bitmap)) do
      redis.call('SETBIT', Days.key(shard, day, bitmap), number, 0)
    end
  end
  if redis.call('GETBIT', shard .. ':seen', number) == 1 then
    redis.call('SETBIT', shard .. ':seen', number, 0)
  end
end
