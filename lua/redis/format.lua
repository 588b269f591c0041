-- The format version of the data, which this raises to the node's own.
-- Key: the version; <key>:upgrading exists while older nodes may not have noticed that they must stop.
-- Arguments: version, this node's; notice_ms, how long they get.
-- Result: the stored version; 1 during that time; the database that Redis names (lua/recorder/attach.lua), or nil.
-- flags: allow-oom

local version, notice_ms = unpack(ARGV)
local stored, upgrading = redis.call('SET', KEYS[1], version, 'NX', 'GET') or version, KEYS[1] .. ':upgrading'
if (tonumber(stored) or math.huge) < tonumber(version) then
  stored = version
  redis.call('SET', KEYS[1], version)
  redis.call('SET', upgrading, '1', 'PX', notice_ms)
end
return { stored, redis.call('EXISTS', upgrading), redis.call('GET', KEYS[1] .. ':database') }
