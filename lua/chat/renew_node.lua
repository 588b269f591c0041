-- Notes that a node lives, which keeps its players in the member lists of all channels.
-- Key: the prefix of <prefix>:nodes, a Hash: node -> `<when it counts as dead> <epoch>`.
-- Arguments: node, epoch, timeout_ms. Result: 1 if the node counted as alive until now, else 0.
-- include: lib/clock
-- flags: allow-oom

local key, node, epoch, timeout_ms = KEYS[1] .. ':nodes', unpack(ARGV)
local fields = redis.call('HGETALL', key)
for index = 1, #fields, 2 do
  if string.match(fields[index + 1], '^%d+') + 0 < Clock.ms then
    redis.call('HDEL', key, fields[index])
  end
end
local is_new = redis.call('HSET', key, node, Clock.digits(Clock.ms + timeout_ms) .. ' ' .. epoch)
if redis.call('PTTL', key) < timeout_ms + 0 then
  redis.call('PEXPIRE', key, timeout_ms)
end
return 1 - is_new
