-- A user's entry, or nil. Batched.
-- Key: the user's shard. Argument: user.
-- include: lib/batch
-- flags: allow-oom

return Batch.each(function(shard, user)
  return redis.call('HGET', shard .. ':user:' .. user, 'location')
end)
