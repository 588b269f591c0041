-- Replaces a user's location in their record. The caller then changes the areas.
-- Key: the user's shard. Arguments: user, text (the new entry without its stamp).
-- Result: the new entry, or nil if the user is not online; the entry that it replaces, or nil.
-- include: lib/location

local shard, user, text = KEYS[1], ARGV[1], ARGV[2]
local record = shard .. ':user:' .. user

-- Only going offline ends a location, so one that was set after that would stay.
if not redis.call('ZSCORE', shard .. ':online', user) then
  return { false, false }
end
local new, old = Location.new_entry(text), redis.call('HGET', record, 'location')
redis.call('HSET', record, 'location', new)
if old then
  Location.retire(shard, old, Location.SETTLE_MS)
end
return { new, old }
