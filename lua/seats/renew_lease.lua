-- Renews a node's shared lease on its members of a group. Batched.
-- Key: the bucket. Arguments: group, its id; name, the lease's; timeout_ms.
-- Result: 1, or 0 if the lease has run out or been lost, and a heartbeat must make a new one.
-- include: lib/batch, lib/clock
-- flags: allow-oom

return Batch.each(function(bucket, group, name, timeout_ms)
  local key, entry = bucket .. ':leases', group .. ' ' .. name
  if tonumber(redis.call('ZSCORE', key, entry) or 0) <= Clock.ms then
    return 0
  end
  redis.call('ZADD', key, Clock.digits(Clock.ms + timeout_ms), entry)
  return 1
end)
