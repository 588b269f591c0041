-- A user's mutes and ban as they are stored.
-- Key: the user's shard. Argument: user. Result: each field, followed by its JSON.
-- include: lib/guard, sanctions/lib/restrictions
-- flags: allow-oom

local user = ARGV[1]

return redis.call('HGETALL', Restrictions.key(KEYS[1], user))
