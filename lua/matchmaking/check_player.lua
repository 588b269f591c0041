-- What only a user's shard knows about a match that they are about to be in. Batched.
-- Key: the user's shard. Arguments: user; others, the other players as a JSON list.
-- Result: whether the user is online; and those of the others whom they block.
-- include: lib/batch, lib/clock, lib/guard
-- flags: allow-oom

return Batch.each(function(shard, user, others)
  local blocks, blocked = shard .. ':blocks:' .. user, {}
  if redis.call('EXISTS', blocks) == 1 then
    local players = cjson.decode(others)
    for index, score in ipairs(redis.call('ZMSCORE', blocks, unpack(players))) do
      blocked[#blocked + 1] = score and players[index] or nil
    end
  end
  return { tonumber(redis.call('ZSCORE', shard .. ':online', user) or 0) > Clock.ms and 1 or 0, blocked }
end)
