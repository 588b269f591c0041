-- Whether a guest can still log in.
-- Key: the guest's shard. Argument: guest. Result: 1 or 0.
-- include: lib/guard, accounts/lib/keys
-- flags: allow-oom

local guest = ARGV[1]

return redis.call('EXISTS', account_keys(KEYS[1], guest).sessions)
