-- Removes the entries of the audit trail that are done with, and reads the oldest of the rest. An entry that has got
-- its outcome since it was read is another member, and so stays.
-- Key: the audit trail. Arguments: the text below which the entries to read sort, how many, and the entries to remove.
-- Result: the JSON of each entry that was read.
-- flags: allow-oom

local key = KEYS[1] .. ':entries'
if ARGV[3] then
  redis.call('ZREM', key, unpack(ARGV, 3))
end
return redis.call('ZRANGE', key, '-', '(' .. ARGV[1], 'BYLEX', 'LIMIT', 0, ARGV[2])
