-- The id of a user's guild, or nil. Batched.
-- Key: the user's shard. Argument: user.
-- include: lib/batch, lib/guard, lib/guild_membership
-- flags: allow-oom

return Batch.each(function(shard, user)
  return Membership.read(shard, user) or false
end)
