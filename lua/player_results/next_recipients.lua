-- One step through the players who may hold a result that a host wrote.
-- Key: the host's shard. Arguments: host; the players to strike off. Result: some of the others.
-- include: player_results/lib/waiting
-- flags: allow-oom

local key = Waiting.recipients_key(KEYS[1], ARGV[1])
if ARGV[2] then
  redis.call('ZREM', key, unpack(ARGV, 2))
end
return redis.call('ZRANGE', key, 0, 99)
