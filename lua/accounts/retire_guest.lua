-- Ends the session of a guest who has linked an account.
-- Key: the guest's shard. Argument: guest. Publishes that the guest's record has changed.
-- include: lib/changes, lib/guard, lib/linked_guest, lib/shard, accounts/lib/keys
-- flags: allow-oom

local shard, guest = KEYS[1], ARGV[1]

redis.call('UNLINK', account_keys(shard, guest).sessions)
redis.call('SET', LinkedGuest.key(shard, guest), '', 'PX', LinkedGuest.TTL_MS)
Changes.note(shard, 'users', guest)
Shard.announce(shard, { '!' .. guest })
