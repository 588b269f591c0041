-- A location is stored as an entry: `<stamp> <map or @> <x> <y> <id>`. The stamp is the time in microseconds, so an
-- entry that has been replaced never comes back. Its owner's record says which entry is in force, and the areas of
-- lua/nearby are only an index. The two are in different slots, so an entry that ends waits beside the record, in
--   <prefix>:retired  ZSet: entry -> when the sweeper must take it out of its area
-- include: lib/clock

-- By SETTLE_MS after its stamp, the request that made an entry has added it to its area, or never will.
local Location = { SETTLE_MS = 10000 }

---@param text string the entry without its stamp
---@return string
function Location.new_entry(text)
  return Clock.digits(Clock.us) .. ' ' .. text
end

---@param prefix string
---@param entry string
---@param delay_ms number
function Location.retire(prefix, entry, delay_ms)
  redis.call('ZADD', prefix .. ':retired', Clock.digits(Clock.ms + delay_ms), entry)
end

--- Ends the location of a user who goes offline or is erased.
---@param shard string
---@param user string
---@param entry string|false|nil the field `location` of their record
function Location.end_of(shard, user, entry)
  if entry then
    redis.call('HDEL', shard .. ':user:' .. user, 'location')
    Location.retire(shard, entry, 0)
  end
end
