-- Renews a node's leases on some users of a shard.
-- Key: the shard.
-- Arguments: node, timeout_ms, extends (1 to extend the records' TTLs too), guest_ttl_ms, user_ttl_ms, the users.
-- Result: the users whose lease Redis had lost. The node may have missed changes to them, so they must arrive again.
-- include: lib/clock, lib/shard, presence/lib/leases
-- flags: allow-oom

local shard, node, timeout_ms, extends, guest_ttl_ms, user_ttl_ms = KEYS[1], unpack(ARGV, 1, 5)
local online, lease = shard .. ':online', 'node:' .. node
local now, ends = Clock.digits(Clock.ms), Clock.digits(Clock.ms + timeout_ms)

local renewed, lost = {}, {}
for index, is_online in ipairs(redis.call('ZMSCORE', online, unpack(ARGV, 6))) do
  local user = ARGV[5 + index]
  local was_lost = redis.call('HSET', shard .. ':user:' .. user, lease, ends, 'seen', now) > 0
  if was_lost or extends == '1' then
    NodeLeases.extend_record(shard, user, Shard.is_guest(user) and guest_ttl_ms or user_ttl_ms)
  end
  if was_lost or not is_online then
    lost[#lost + 1] = user
  end
  renewed[2 * index - 1], renewed[2 * index] = ends, user
end
-- Only presence/arrive puts a user online, because that must be announced.
redis.call('ZADD', online, 'XX', 'GT', unpack(renewed))
return lost
