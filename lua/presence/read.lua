-- Whether a user is online. Batched.
-- Key: the user's shard. Argument: the user. Result: online, last seen or nil, the shard's version.

return Batch.each(function(shard, user)
  local online = redis.call('ZSCORE', shard .. ':online', user) and 1 or 0
  return { online, redis.call('HGET', shard .. ':user:' .. user, 'seen'), Version.of(shard) }
end)
