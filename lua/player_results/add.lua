-- Keeps a result for a player, and drops their oldest beyond the limits. Batched.
-- Key: the user's shard. Arguments: user; match; started; json, the result.
-- Result: 1, or 0 if the user is gone or has linked an account. Publishes that the user's record has changed.
-- include: lib/batch, lib/clock, lib/guard, lib/linked_guest, presence/lib/announcements, player_results/lib/waiting

local answers = Batch.each(function(shard, user, match, started, json)
  local key, record = Waiting.key(shard, user), shard .. ':user:' .. user
  if redis.call('EXISTS', record) == 0 or LinkedGuest.is(shard, user) or Waiting.was_erased(shard, user, started) then
    return 0
  end
  local earlier = redis.call('HGET', key, match)
  if earlier and tonumber(Waiting.stamp(earlier)) > tonumber(Waiting.stamp(json)) then
    return 1
  end
  redis.call('HSET', key, match, json)
  local bytes = 0
  for index, entry in ipairs(Waiting.read(key)) do
    bytes = bytes + #entry.json
    if index > Waiting.MAX_COUNT or bytes > Waiting.MAX_BYTES then
      redis.call('HDEL', key, entry.match)
    end
  end
  redis.call('PEXPIRE', key, Waiting.TTL_MS)
  if Waiting.has_ratings(json) then
    local rated = Waiting.rated_key(shard)
    redis.call('ZADD', rated, Clock.ms, user)
    redis.call('ZREMRANGEBYSCORE', rated, '-inf', Clock.ms - Waiting.TTL_MS)
    redis.call('PEXPIRE', rated, Waiting.TTL_MS)
  end
  redis.call('HSET', record, 'results', 1)
  Announcements.add(shard, '!' .. user)
  return 1
end)
Announcements.publish()
return answers
