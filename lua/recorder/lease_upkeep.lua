-- Takes or renews the lease on copying and repairing, which one node does for all.
-- Key: the format version; <key>:upkeep is the lease. Arguments: node, lease_ms. Result: 1 if the node has it.
-- flags: allow-oom

local key, node, lease_ms = KEYS[1] .. ':upkeep', unpack(ARGV)
if (redis.call('GET', key) or node) ~= node then
  return 0
end
redis.call('SET', key, node, 'PX', lease_ms)
return 1
