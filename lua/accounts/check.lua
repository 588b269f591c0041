-- As accounts/save, but it stores nothing.
-- Key: the user's shard. Arguments: user, issued_ms ('' if unknown).
-- Result: the fields of `Saved` in scripts.rs. The name is '' if the user has none.
-- include: lib/guard, accounts/lib/keys, sanctions/lib/restrictions
-- flags: allow-oom

local shard, user, issued_ms = KEYS[1], unpack(ARGV)

local keys = account_keys(shard, user)
local revoked = tonumber(redis.call('HGET', keys.access, 'revoked'))
if revoked and (tonumber(issued_ms) or 0) <= revoked then
  return { revoked, false, false }
end
local ban = Restrictions.ban(shard, user)
local name = redis.call('HGET', keys.record, 'name') or redis.call('HGET', shard .. ':profile:' .. user, 'name')
return { revoked or 0, ban and cjson.encode(ban) or false, name or '' }
