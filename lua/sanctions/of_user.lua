-- The sanctions in force on a user. Batched.
-- Key: the user's shard. Argument: user.
-- Result: the ban or nil; the mutes; the digest of a guest's last address or nil; when the guest was made or nil.
-- include: lib/batch, lib/guard, sanctions/lib/restrictions
-- flags: allow-oom

return Batch.each(function(shard, user)
  local fields, ban, mutes = redis.call('HGETALL', Restrictions.key(shard, user)), false, {}
  for index = 1, #fields, 2 do
    local field, stored = fields[index], fields[index + 1]
    if Restrictions.in_force(stored) then
      if field == 'ban' then
        ban = stored
      else
        mutes[#mutes + 1] = stored
      end
    end
  end
  local address, since = unpack(redis.call('HMGET', shard .. ':user:' .. user, 'address', 'since'))
  -- A guest from version 0.1.0 has a `since` of 0.
  return { ban, mutes, address, since ~= '0' and since }
end)
