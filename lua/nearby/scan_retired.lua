-- One step through a shard's retired entries.
-- Key: the shard. Argument: cursor. Result: the next cursor, which is 0 at the end; some entries.
-- flags: allow-oom

local cursor, found = unpack(redis.call('ZSCAN', KEYS[1] .. ':retired', ARGV[1], 'COUNT', 200))
local entries = {}
for index = 1, #found, 2 do
  entries[#entries + 1] = found[index]
end
return { cursor, entries }
