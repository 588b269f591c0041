-- Whether a user has been erased since a match began. Batched.
-- Key: the user's shard. Arguments: user; started. Result: 1 or 0.
-- include: lib/batch, lib/guard, player_results/lib/waiting
-- flags: allow-oom

return Batch.each(function(shard, user, started)
  return Waiting.was_erased(shard, user, started) and 1 or 0
end)
