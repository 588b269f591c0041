-- Gives a number that is higher than any that was given for the user before. Batched.
-- Key: the user's shard. Argument: user.
-- include: lib/batch, lib/clock, lib/guild_membership
-- flags: allow-oom

return Batch.each(function(shard, user)
  local key = Membership.stamps_key(shard, user)
  local stamp = math.max(Clock.us, (redis.call('HGET', key, 'given') or 0) + 1)
  redis.call('HSET', key, 'given', Clock.digits(stamp))
  redis.call('PEXPIRE', key, Membership.STAMPS_TTL_MS)
  return stamp
end)
