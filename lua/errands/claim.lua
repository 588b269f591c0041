-- Hands out the errands that are due, each to one node for a while. Batched.
-- Key: a shard of users. Arguments: count, lease_ms. Result: when they are due again, and the errands.

return Batch.each(function(shard, count, lease_ms)
  local names = redis.call('ZRANGEBYSCORE', shard .. ':errands', '-inf', Clock.ms - 1, 'LIMIT', 0, count)
  for _, name in ipairs(names) do
    Errand.add(shard, name, Clock.ms + lease_ms)
  end
  return { Clock.ms + lease_ms, names }
end)
