-- Forgets a seat location whose bucket has no seat for the user, unless it has been claimed again. Batched.
-- Key: the user's shard. Arguments: user, prefix, token.
-- include: lib/batch
-- flags: allow-oom

return Batch.each(function(shard, user, prefix, token)
  local record = shard .. ':user:' .. user
  if redis.call('HGET', record, prefix .. 'claim') == token then
    redis.call('HDEL', record, prefix .. 'bucket', prefix .. 'claim', prefix .. 'deadline')
  end
end)
