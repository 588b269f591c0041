-- Names an account that a guest has linked, unless it has a name.
-- Key: the account's shard. Arguments: user, name, stand_in (what a user without a name is shown as).
-- Publishes that the user has changed, if their name has.
-- include: lib/guard, accounts/lib/keys, accounts/lib/login
-- flags: allow-oom

local shard, user, name, stand_in = KEYS[1], unpack(ARGV)

local stored = redis.call('HGET', account_keys(shard, user).record, 'name')
  or redis.call('HGET', shard .. ':profile:' .. user, 'name')
if not stored or stored == stand_in then
  Login.set_name(shard, user, name, nil, stored ~= false)
end
