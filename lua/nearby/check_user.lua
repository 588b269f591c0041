-- Whether a viewer may find a user whom an area lists. Batched.
-- Key: the user's shard. Arguments: user, viewer.
-- Result: the user's entry in force, or nil; their name, or nil if the viewer may not find them.
-- include: lib/batch, lib/guard, lib/user_name, sanctions/lib/restrictions, presence/lib/privacy
-- flags: allow-oom

return Batch.each(function(shard, user, viewer)
  local entry, name = unpack(redis.call('HMGET', shard .. ':user:' .. user, 'location', 'name'))
  local is_shown = entry
    and redis.call('ZSCORE', shard .. ':online', user)
    and redis.call('HGET', shard .. ':profile:' .. user, 'status') ~= 'invisible'
    and Privacy.allows(shard, user, viewer, 'presence')
    and not Restrictions.ban(shard, user)
  return { entry, is_shown and (name or UserName.of(shard, user)) or false }
end)
