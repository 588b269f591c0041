-- Reads a user's seat location. Given a nonce, it also notes in which bucket that request will be tried. Batched.
-- Key: the user's shard. Arguments: user, prefix, cached_bucket, ttl_ms; nonce, its digest or ''; nonce_ttl_ms;
--   reroute, 1 to replace the bucket of an earlier attempt.
-- Result: bucket, token, deadline, now; the bucket of an earlier attempt with the nonce.
-- include: lib/batch, lib/clock, seats/lib/location
-- flags: allow-oom

return Batch.each(function(shard, user, prefix, cached_bucket, ttl_ms, nonce, nonce_ttl_ms, reroute)
  local bucket, token, deadline = Location.read(shard .. ':user:' .. user, prefix, cached_bucket, ttl_ms)
  local key = nonce ~= '' and shard .. ':nonce:' .. nonce
  local tried = key and redis.call('GET', key)
  if key and bucket and (not tried or reroute == '1') then
    redis.call('SET', key, bucket, 'PX', nonce_ttl_ms)
  end
  return { { bucket, token, deadline, Clock.ms }, tried }
end)
