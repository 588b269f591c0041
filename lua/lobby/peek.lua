-- A bucket's list at a glance. Batched.
-- Key: the bucket. Result: the list's version and length.

return Batch.each(function(bucket)
  return { Version.of(bucket .. ':list'), redis.call('ZCARD', bucket .. ':rank') }
end)
