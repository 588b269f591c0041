-- Notes that a node lives, which keeps its players in the member lists of all channels.
-- Key: the prefix of <prefix>:nodes, a Hash: node -> `<when it counts as dead> <its oldest epoch>`. If Redis has lost
--   the Hash, its field `unlisted` stands in for the nodes whose next heartbeat is still to come.
-- Arguments: node, oldest_epoch, timeout_ms.
-- Result: 1 if the node counted as alive until now, else 0; and each node that has just died, as `<node>.<epoch>`.
-- include: lib/clock
-- flags: allow-oom

local TTL_MS = 3600000
local key, node, oldest_epoch, timeout_ms = KEYS[1] .. ':nodes', unpack(ARGV)
local fields, was_alive, dead = redis.call('HGETALL', key), false, {}
for index = 1, #fields, 2 do
  local other, ends, epoch = fields[index], string.match(fields[index + 1], '^(%d+) (%d+)$')
  if other == node then
    was_alive = ends + 0 >= Clock.ms
  elseif ends + timeout_ms < Clock.ms then
    -- By now every other node has had a heartbeat, and has seen it.
    redis.call('HDEL', key, other)
  elseif ends + 0 < Clock.ms and other ~= 'unlisted' then
    dead[#dead + 1] = other .. '.' .. epoch
  end
end
local ends = Clock.digits(Clock.ms + timeout_ms)
if not fields[1] then
  redis.call('HSET', key, 'unlisted', ends .. ' 0')
end
redis.call('HSET', key, node, ends .. ' ' .. oldest_epoch)
redis.call('PEXPIRE', key, Clock.digits(TTL_MS + timeout_ms))
return { was_alive and 1 or 0, dead }
