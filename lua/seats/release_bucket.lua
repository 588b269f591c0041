-- Takes an empty bucket out of the directory. Batched.
-- Key: a shard of the directory. Argument: the bucket.
-- include: lib/batch, lib/clock
-- flags: allow-oom

-- A bucket is touched just before a group is made in it. This is longer than a request lives, so that group exists.
local SETTLED_MS = 15000

return Batch.each(function(directory, bucket)
  if Clock.ms - (redis.call('HGET', directory .. ':touched', bucket) or 0) > SETTLED_MS then
    redis.call('ZREM', directory .. ':due', bucket)
    redis.call('HDEL', directory .. ':touched', bucket)
  end
end)
