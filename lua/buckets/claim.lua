-- Hands out the buckets that are due for a sweep, each to one node. Batched.
-- Key: a shard of the directory. Arguments: count, rest_ms until each is due again. Result: the buckets.

return Batch.each(function(directory, count, rest_ms)
  local buckets = redis.call('ZRANGEBYSCORE', directory .. ':due', '-inf', Clock.ms, 'LIMIT', 0, count)
  for _, bucket in ipairs(buckets) do
    redis.call('ZADD', directory .. ':due', Clock.ms + rest_ms, bucket)
  end
  return buckets
end)
