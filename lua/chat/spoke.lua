-- Notes that a user is about to write in a channel, so that their messages can be found again. Batched.
-- Key: the user's shard. Arguments: the list's name, user, channel, most, ttl_ms.

return Batch.each(function(shard, list, user, channel, most, ttl_ms)
  local key = shard .. ':' .. list .. ':' .. user
  if redis.call('ZADD', key, Clock.ms, channel) == 1 then
    redis.call('ZREMRANGEBYSCORE', key, '-inf', Clock.ms - ttl_ms)
    redis.call('ZREMRANGEBYRANK', key, 0, -most - 1)
  end
  redis.call('PEXPIRE', key, ttl_ms)
end)
