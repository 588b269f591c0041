-- Replaces a record of <prefix>:records, if it is still as it was read.
-- Key: the list's prefix. Arguments: id, old (the record as it was read), new,
--   table (that of the records in the database; '' if they have none).
-- Result: nil if it was replaced or is gone, and otherwise the record as it is now.
-- include: lib/guard
-- flags: allow-oom

local id, old, new, recorded_in = unpack(ARGV)
local current = redis.call('HGET', KEYS[1] .. ':records', id)
if current ~= old then
  return current
end
redis.call('HSET', KEYS[1] .. ':records', id, new)
if recorded_in ~= '' then
  Changes.note(KEYS[1], recorded_in, id)
end
return false
