-- Hands out the buckets that are due for a sweep, each to one node. Batched.
-- Key: a shard of the directory. Arguments: count; interval_ms, until each is due again. Result: the buckets.
-- include: lib/batch, lib/clock
-- flags: allow-oom

return Batch.each(function(directory, count, interval_ms)
  local schedule = directory .. ':due'
  local buckets = redis.call('ZRANGEBYSCORE', schedule, '-inf', Clock.ms, 'LIMIT', 0, count)
  for _, bucket in ipairs(buckets) do
    redis.call('ZADD', schedule, Clock.ms + interval_ms, bucket)
  end
  return buckets
end)
