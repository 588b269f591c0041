-- Whether a user blocks another. Batched.
-- Key: the user's shard. Arguments: user, other, since (a block made since then counts even if it is over; or '').
-- Result: 1 or 0.
-- include: lib/batch, lib/guard
-- flags: allow-oom

return Batch.each(function(shard, user, other, since)
  if redis.call('ZSCORE', shard .. ':blocks:' .. user, other) then
    return 1
  end
  local made = since ~= '' and redis.call('ZSCORE', shard .. ':unblocked:' .. user, other)
  return made and made + 0 >= since + 0 and 1 or 0
end)
