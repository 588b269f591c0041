-- Counts a user as active on a day. A repeat changes nothing. Batched.
-- Key: the user's shard. Arguments: user, seen_ms, day, month (its first day), keep_days (for the counts).
-- include: lib/batch, lib/clock, activity/lib/days, cards/lib/new_number

-- Counts and TTLs are written once for all of the batch's users.
local counts, last_days = {}, {}

---@param shard string
---@param day string|number
---@param figure string
---@param keep_days string
local function count(shard, day, figure, keep_days)
  local key = Days.key(shard, day, 'counts')
  if not counts[key] then
    counts[key], last_days[key] = {}, day + keep_days
  end
  counts[key][figure] = (counts[key][figure] or 0) + 1
end

local results = Batch.each(function(shard, user, seen_ms, today, month, keep_days)
  -- A node may report a login from before an erasure, and that must not bring the user back.
  if (tonumber(redis.call('GET', shard .. ':erased:' .. user)) or 0) >= tonumber(seen_ms) then
    return
  end
  local number = Clock.digits(NewNumber.assign(shard, user))

  local function mark(day, bitmap)
    local key = Days.key(shard, day, bitmap)
    local is_first = redis.call('SETBIT', key, number, '1') == 0
    if is_first then
      last_days[key] = last_days[key] or day + Days.BITMAPS_KEPT
      count(shard, day, bitmap, keep_days)
    end
    return is_first
  end

  if not mark(today, 'active') then
    return
  end
  mark(month, 'month')
  if redis.call('SETBIT', shard .. ':seen', number, '1') == 0 then
    mark(today, 'new')
    return
  end
  for _, days in ipairs(Days.RETENTION_DAYS) do
    if redis.call('GETBIT', Days.key(shard, today - days, 'new'), number) == 1 then
      count(shard, today - days, 'back:' .. days, keep_days)
    end
  end
end)

for key, figures in pairs(counts) do
  for figure, added in pairs(figures) do
    redis.call('HINCRBY', key, figure, Clock.digits(added))
  end
end
for key, day in pairs(last_days) do
  redis.call('PEXPIRE', key, Clock.digits(day * Days.MS - Clock.ms))
end
return results
