-- Some retired entries that are due to be taken out of their areas. Batched.
-- Key: a shard of users, or the places. Argument: count.
-- include: lib/batch, lib/clock
-- flags: allow-oom

return Batch.each(function(prefix, count)
  return redis.call('ZRANGEBYSCORE', prefix .. ':retired', '-inf', Clock.ms, 'LIMIT', 0, count)
end)
