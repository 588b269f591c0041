-- Gives up a node's lease on a user. Batched.
-- Key: the user's shard. Arguments: user, node, ttl_ms (the record's), linger_ms.
-- Publishes who went offline.
-- include: lib/appearance, lib/batch, lib/clock, presence/lib/announcements, presence/lib/leases
-- include: lib/location, presence/lib/name_index
-- flags: allow-oom

local now = Clock.digits(Clock.ms)

local results = Batch.each(function(shard, user, node, ttl_ms, linger_ms)
  local key, online = shard .. ':user:' .. user, shard .. ':online'
  redis.call('HSET', key, 'seen', now)
  if linger_ms ~= '0' then
    redis.call('HSET', key, NodeLeases.LINGERING, Clock.digits(Clock.ms + linger_ms))
  end
  -- A record that had the lease has a TTL that allows for this moment.
  if redis.call('HDEL', key, 'node:' .. node) == 0 then
    NodeLeases.extend_record(shard, user, ttl_ms)
  end
  local last, leases, record = 0, NodeLeases.of(key)
  if record.noted then
    NodeLeases.note_seen(shard, user, record.noted)
  end
  for _, until_ms in pairs(leases) do
    last = math.max(last, until_ms)
  end
  if last > 0 then
    redis.call('ZADD', online, 'XX', Clock.digits(last), user)
  elseif redis.call('ZREM', online, user) == 1 then
    Announcements.add(shard, '-' .. user)
    NameIndex.set(shard, user, false)
    Location.end_of(shard, user, record.location)
    if redis.call('HEXISTS', Appearance.key(shard), user) == 1 then
      Appearance.write(shard, user)
    end
  end
end)
Announcements.publish()
return results
