-- When each of some users was erased.
-- Key: their shard. Arguments: the users. Result: a time or nil for each.
-- include: lib/guard
-- flags: allow-oom

local keys = {}
for index, user in ipairs(ARGV) do
  keys[index] = KEYS[1] .. ':erased:' .. user
end
return redis.call('MGET', unpack(keys))
