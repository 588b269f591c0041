-- Reads a session, and notes that it was used. Batched.
-- Key: the user's shard.
-- Arguments: user, digest, address (its digest) and guest_ttl_ms (both '' unless the user is a guest), new_name (JSON,
--   or '' for none: replaces a stored name that today's rules do not allow), has_boards (0 or 1).
-- Result: the fields of `Resumed` in scripts.rs, or nil if the session is unknown.
-- include: lib/batch, lib/clock, lib/guard, accounts/lib/guest, accounts/lib/keys, accounts/lib/login
-- include: sanctions/lib/restrictions
-- flags: allow-oom

local now = Clock.digits(Clock.ms)

return Batch.each(function(shard, user, digest, address, guest_ttl_ms, new_name, has_boards)
  local keys = account_keys(shard, user)
  local identity = string.match(redis.call('HGET', keys.sessions, digest) or '', '^%d+ (.*)$')
  if not identity then
    return nil
  end
  redis.call('HSET', keys.sessions, digest, now .. ' ' .. identity)

  local name, named_ms, known_address, since, owns =
    unpack(redis.call('HMGET', keys.record, 'name', 'named', 'address', 'since', 'owns'))
  name = name or redis.call('HGET', shard .. ':profile:' .. user, 'name')
  if name and new_name ~= '' then
    name = Login.set_name(shard, user, cjson.decode(new_name), tonumber(named_ms), has_boards == '1')
  end
  local guest_since, guest_expires = 0, 0
  if guest_ttl_ms ~= '' then
    if address ~= known_address then
      Login.write(keys.record, 'address', address)
    end
    guest_since = tonumber(since) or Guest.track(shard, user, guest_ttl_ms + 0)
    guest_expires = Clock.ms + (owns and guest_ttl_ms or Guest.longest_absence(shard, user, guest_ttl_ms + 0))
  end
  local revoked, ban = tonumber(redis.call('HGET', keys.access, 'revoked')), Restrictions.ban(shard, user)
  return { identity, name, revoked or 0, ban and cjson.encode(ban) or false, guest_since, guest_expires }
end)
