-- The tables `users`, `revocations` and `user_groups`.
-- include: lib/appearance, lib/clock, lib/linked_guest, lib/shard, lib/tables, lib/user_job, lib/user_keys
-- include: accounts/lib/guest, accounts/lib/keys

-- As long as presence keeps the record of a user who has a token, and a day for `seen_at` being a little old.
local USER_TTL_MS = 31 * Guest.SHORT_ABSENCE_MS

---@param shard string
---@param row any[]
---@param load Load
local function add_guest(shard, row, load)
  local guest_ttl_ms = load.guest_ttl_ms
  local guest, name, _, seen_at, _, created_at, owns, session = unpack(row)
  local record, ttl_ms = shard .. ':user:' .. guest, Clock.digits(guest_ttl_ms + Guest.SHORT_ABSENCE_MS)
  local fields = { 'name', name, 'since', created_at or '0', 'seen', seen_at or created_at or '0' }
  if owns == '1' then
    fields[7], fields[8] = 'owns', '1'
  end
  redis.call('HSET', record, unpack(fields))
  redis.call('PEXPIRE', record, ttl_ms)
  if session then
    -- The guest may have been online for up to a day after `seen_at`, and must not expire early for that.
    local used = Clock.digits(math.min(Clock.ms, fields[6] + Guest.SHORT_ABSENCE_MS))
    local sessions, identity = shard .. ':sessions:' .. guest, { user = { id = guest, name = name }, claims = {} }
    redis.call('HSET', sessions, session, used .. ' ' .. cjson.encode(identity))
    redis.call('PEXPIRE', sessions, ttl_ms)
    if not load.was_empty then
      -- The database has gone back to before the guest's link.
      redis.call('DEL', LinkedGuest.key(shard, guest))
    end
  end
  -- At some time in the next day, so that the reviews of all guests do not fall due at once.
  local delay_ms = math.random() * math.min(guest_ttl_ms, Guest.SHORT_ABSENCE_MS)
  UserJob.add(shard, cjson.encode({ guest = guest }), Clock.ms + delay_ms)
end

-- name, folded_name (which Rust fills in), seen_at, named_at, and for a guest created_at, owns_data, session.
Tables.users = {
  read = function(shard, user)
    local keys, is_guest = account_keys(shard, user), Shard.is_guest(user)
    local name, seen, named, since, owns =
      unpack(redis.call('HMGET', keys.record, 'name', 'seen', 'named', 'since', 'owns'))
    name = name or redis.call('HGET', shard .. ':profile:' .. user, 'name')
    if name then
      return { { name, false, seen, named, since, owns, is_guest and redis.call('HKEYS', keys.sessions)[1] or false } }
    end
    -- Redis forgets the record of a user who stays away for a month, but they can still be found by name.
    return (is_guest or redis.call('EXISTS', shard .. ':erased:' .. user) == 1) and {} or nil
  end,

  -- The record's other fields are leases and seats, which belong to connections that may still be open.
  remove = function(shard, user)
    local keys = account_keys(shard, user)
    redis.call('HDEL', keys.record, 'name', 'seen', 'named', 'since', 'owns', 'address', 'noted')
    redis.call('UNLINK', keys.sessions)
    redis.call('HDEL', Appearance.key(shard), user)
  end,

  add = function(shard, rows, load)
    local records = shard .. ':user:'
    for _, row in ipairs(rows) do
      local user, seen_at, named_at = row[1], row[4], row[5]
      local ttl_ms = (seen_at or 0) + USER_TTL_MS - Clock.ms
      if Shard.is_guest(user) then
        add_guest(shard, row, load)
      elseif ttl_ms > 0 then
        local record = records .. user
        if named_at then
          redis.call('HSET', record, 'name', row[2], 'seen', seen_at, 'named', named_at)
        else
          redis.call('HSET', record, 'name', row[2], 'seen', seen_at)
        end
        redis.call('PEXPIRE', record, Clock.digits(ttl_ms))
      end
    end
  end,

  list = function(shard, suffix, found)
    local kind, user = string.match(suffix, '^(%a+):(.+)$')
    -- A heartbeat makes a record without a name, even in a Redis that is empty.
    local is_named = (kind == 'user' or kind == 'profile') and string.find(shard, '{u:', 1, true)
    if is_named and redis.call('HEXISTS', shard .. ':' .. suffix, 'name') == 1 then
      found(user)
    end
  end,
}

--- A user's revocation and groups share a key, which lasts as long as the later of them.
---@param shard string
---@param user string
---@param field string
---@param value string
---@param expires_at string
local function add_access(shard, user, field, value, expires_at)
  local key, ttl_ms = account_keys(shard, user).access, expires_at - Clock.ms
  if ttl_ms > 0 then
    redis.call('HSET', key, field, value)
    redis.call('PEXPIRE', key, Clock.digits(math.max(ttl_ms, redis.call('PTTL', key))))
  end
end

-- revoked_at, expires_at.
Tables.revocations = {
  read = function(shard, user)
    local key = account_keys(shard, user).access
    local revoked = redis.call('HGET', key, 'revoked')
    return { revoked and { revoked, Clock.ms + redis.call('PTTL', key) } or nil }
  end,

  remove = function(shard, user)
    redis.call('HDEL', account_keys(shard, user).access, 'revoked')
  end,

  add = function(shard, rows)
    for _, row in ipairs(rows) do
      add_access(shard, row[1], 'revoked', row[2], row[3])
    end
  end,

  list = UserKeys.lister({ access = true }),
}

-- group_name, is_member, changed_at, expires_at.
Tables.user_groups = {
  read = function(shard, user)
    local key = account_keys(shard, user).access
    local fields, expires_at, rows = redis.call('HGETALL', key), Clock.ms + redis.call('PTTL', key), {}
    for index = 1, #fields, 2 do
      if fields[index] ~= 'revoked' then
        local grant = cjson.decode(fields[index + 1])
        rows[#rows + 1] = { grant.group, grant.member and 1 or 0, grant.at, expires_at }
      end
    end
    return rows
  end,

  remove = function(shard, user)
    local key = account_keys(shard, user).access
    for _, field in ipairs(redis.call('HKEYS', key)) do
      if field ~= 'revoked' then
        redis.call('HDEL', key, field)
      end
    end
  end,

  add = function(shard, rows)
    for _, row in ipairs(rows) do
      local user, group, is_member, changed_at, expires_at = unpack(row)
      local grant = cjson.encode({ group = group, member = is_member == '1', at = changed_at + 0 })
      add_access(shard, user, 'group:' .. group, grant, expires_at)
    end
  end,

  list = UserKeys.lister({ access = true }),
}
