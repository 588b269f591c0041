-- Puts a bucket in the directory, from which the sweepers take their work. Batched.
-- Key: a shard of the directory. Argument: the bucket.
-- include: lib/batch, lib/clock
-- flags: allow-oom

return Batch.each(function(directory, bucket)
  redis.call('ZADD', directory .. ':due', 'NX', Clock.ms, bucket)
  redis.call('HSET', directory .. ':touched', bucket, Clock.ms)
end)
