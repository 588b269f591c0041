-- Key: a queue's bucket. Batched. Result: how many of its entries can be matched.

return Batch.each(function(bucket)
  return redis.call('ZCARD', bucket .. ':waiting')
end)
