-- Counts a bucket's rooms. Batched.
-- Key: the bucket. Result: how many rooms it has; how many of them can be joined.
-- include: lib/batch, lobby/lib/list
-- flags: allow-oom

return Batch.each(function(bucket)
  return { redis.call('ZCARD', bucket .. ':all'), redis.call('ZCOUNT', bucket .. ':rank', List.JOINABLE_FROM, '+inf') }
end)
