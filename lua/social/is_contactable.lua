-- Whether a user accepts whispers, invitations or friend requests from another. Batched.
-- Key: the user's shard. Arguments: user, other. Result: 1 or 0.
-- include: lib/batch, lib/guard, presence/lib/privacy
-- flags: allow-oom

return Batch.each(function(shard, user, other)
  for _, setting in ipairs({ 'whispers', 'invitations', 'requests' }) do
    if Privacy.allows(shard, user, other, setting) then
      return 1
    end
  end
  return 0
end)
