-- Whether a user is banned. Batched.
-- Key: the user's shard. Argument: user. Result: 1 or 0; the time in microseconds.
-- include: lib/batch, lib/clock, lib/guard, sanctions/lib/restrictions
-- flags: allow-oom

return Batch.each(function(shard, user)
  return { Restrictions.ban(shard, user) and 1 or 0, Clock.digits(Clock.us) }
end)
