-- Stores a token's session, unless the token has been revoked or its user is banned. Batched.
-- Key: the user's shard.
-- Arguments: user, digest, identity, name, issued_ms ('' if unknown), expires_ms, keep_ms (the longest that the session
--   is kept), has_boards and is_nameless (0 or 1; with the latter, `name` is only for a user who has none).
-- Result: the fields of `Saved` in scripts.rs.
-- Publishes that the user has changed, if their name has.
-- include: lib/batch, lib/clock, lib/guard, accounts/lib/keys, accounts/lib/login, sanctions/lib/restrictions

local MAX_SESSIONS = 64

local now = Clock.digits(Clock.ms)

---@param key string
---@param newest string the digest of the session that must stay
local function drop_oldest(key, newest)
  local fields = redis.call('HGETALL', key)
  local oldest, oldest_use = nil, math.huge
  for index = 1, #fields, 2 do
    local used = tonumber(string.match(fields[index + 1], '^%d+')) --[[@as number]]
    if used < oldest_use and fields[index] ~= newest then
      oldest, oldest_use = fields[index], used
    end
  end
  redis.call('HDEL', key, oldest)
end

local function save(shard, user, digest, identity, name, issued_ms, expires_ms, keep_ms, has_boards, is_nameless)
  local keys = account_keys(shard, user)
  local revoked = tonumber(redis.call('HGET', keys.access, 'revoked'))
  if revoked and (tonumber(issued_ms) or 0) <= revoked then
    return { revoked, false, false }
  end
  local ban = Restrictions.ban(shard, user)
  if ban then
    return { revoked or 0, cjson.encode(ban), false }
  end

  if is_nameless == '1' then
    name = redis.call('HGET', keys.record, 'name') or redis.call('HGET', shard .. ':profile:' .. user, 'name') or name
  end
  name = Login.set_name(shard, user, name, tonumber(issued_ms), has_boards == '1')
  -- The time of last use comes first, so that finding the oldest session decodes no JSON.
  redis.call('HSET', keys.sessions, digest, now .. ' ' .. identity)
  if redis.call('HLEN', keys.sessions) > MAX_SESSIONS then
    drop_oldest(keys.sessions, digest)
  end
  local ttl_ms = math.max(math.min((tonumber(expires_ms) or math.huge) - Clock.ms, keep_ms + 0), 1000)
  if redis.call('PTTL', keys.sessions) < ttl_ms then
    redis.call('PEXPIRE', keys.sessions, Clock.digits(ttl_ms))
  end
  return { revoked or 0, false, name }
end

return Batch.each(save)
