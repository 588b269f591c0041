-- Notes who is about to get a result that a host wrote, so that the host's erasure can find the copies.
-- Key: the host's shard. Arguments: host; started; the players. Result: 1, or 0 if the host has been erased.
-- include: lib/clock, lib/guard, player_results/lib/waiting

local key = Waiting.recipients_key(KEYS[1], ARGV[1])
if Waiting.was_erased(KEYS[1], ARGV[1], ARGV[2]) then
  return 0
end
for index = 3, #ARGV do
  redis.call('ZADD', key, Clock.ms, ARGV[index])
end
redis.call('ZREMRANGEBYSCORE', key, '-inf', Clock.ms - Waiting.TTL_MS)
redis.call('PEXPIRE', key, Waiting.TTL_MS)
return 1
