-- Stores the copy of a user's membership, unless one with a later stamp has been stored. Batched.
-- Key: the user's shard. Arguments: user, stamp, guild ('' for none), role, muted_until.
-- Result: 0 if the stamp is not known, and 1 otherwise. Tells the user's nodes of a change.
-- include: lib/batch, lib/changes, lib/guard, lib/guild_membership, presence/lib/announcements
-- flags: allow-oom

local results = Batch.each(function(shard, user, stamp, guild, role, muted_until)
  local key, stamps = Membership.key(shard, user), Membership.stamps_key(shard, user)
  local given, stored = unpack(redis.call('HMGET', stamps, 'given', 'stored'))
  if stamp + 0 > (given or 0) + 0 then
    return 0
  elseif stamp + 0 < (stored or 0) + 0 then
    return 1
  end
  redis.call('HSET', stamps, 'stored', stamp)
  local copy = guild ~= '' and guild .. ' ' .. role .. ' ' .. muted_until
  if copy ~= redis.call('GET', key) then
    if copy then
      redis.call('SET', key, copy)
    else
      redis.call('DEL', key)
    end
    Changes.note(shard, 'guild_members', user)
    Announcements.add(shard, '!' .. user)
  end
  return 1
end)
Announcements.publish()
return results
