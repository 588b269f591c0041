-- Moves a user's seat location to a bucket, unless another bucket may still seat the user. Batched.
-- Key: the user's shard. Arguments: user, prefix, cached_bucket, ttl_ms; node; wanted, the bucket; new_token; lease_ms;
--   replaces, the token of a claim that is known to have led to no seat, or '-'.
-- Result: bucket, token, deadline and now, as they are afterwards; 1 if the user blocks anybody.
-- Publishes to the user's other nodes that the record has changed.
-- include: lib/batch, lib/clock, lib/guard, presence/lib/leases, seats/lib/location
-- flags: allow-oom

return Batch.each(function(shard, user, prefix, cached_bucket, ttl_ms, node, wanted, new_token, lease_ms, replaces)
  local record = shard .. ':user:' .. user
  local bucket, token, deadline = Location.read(record, prefix, cached_bucket, ttl_ms)
  if not bucket or token == replaces or bucket == wanted and not deadline then
    deadline = Clock.digits(Clock.ms + lease_ms)
    Location.write(
      record, bucket, ttl_ms, prefix .. 'bucket', wanted, prefix .. 'claim', new_token, prefix .. 'deadline', deadline
    )
    bucket, token = wanted, new_token
    NodeLeases.notify_other_nodes(shard, user, node)
  end
  return { { bucket, token, deadline, Clock.ms }, redis.call('EXISTS', shard .. ':blocks:' .. user) }
end)
