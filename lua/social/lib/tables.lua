-- The tables `user_settings` and `relations`.
-- include: lib/appearance, lib/clock, lib/guest_data, lib/tables, lib/user_keys

-- Lua passes at most 8,000.
local MAX_ARGUMENTS = 2000
local PROFILE_FIELDS = { 'name', 'status', 'text', 'whispers', 'invitations', 'requests', 'presence' }
-- Each kind of relation, and the list that holds it.
local RELATION_LISTS = { friend = 'friends', outgoing = 'outgoing', incoming = 'incoming', block = 'blocks' }

-- A column for each of PROFILE_FIELDS.
Tables.user_settings = {
  read = function(shard, user)
    local row = redis.call('HMGET', shard .. ':profile:' .. user, unpack(PROFILE_FIELDS))
    return { row[1] and row or nil }
  end,

  remove = function(shard, user)
    redis.call('UNLINK', shard .. ':profile:' .. user)
    redis.call('HDEL', Appearance.key(shard), user)
  end,

  add = function(shard, rows)
    for _, row in ipairs(rows) do
      local fields = {}
      for index, field in ipairs(PROFILE_FIELDS) do
        if row[index + 1] then
          fields[#fields + 1], fields[#fields + 2] = field, row[index + 1]
        end
      end
      redis.call('HSET', shard .. ':profile:' .. row[1], unpack(fields))
      GuestData.schedule_review(shard, row[1])
    end
  end,

  list = UserKeys.lister({ profile = true }),
}

-- kind, other_id, at.
Tables.relations = {
  read = function(shard, user)
    local rows = {}
    for kind, list in pairs(RELATION_LISTS) do
      local entries = redis.call('ZRANGE', shard .. ':' .. list .. ':' .. user, 0, -1, 'WITHSCORES')
      for index = 1, #entries, 2 do
        rows[#rows + 1] = { kind, entries[index], entries[index + 1] + 0 }
      end
    end
    return rows
  end,

  remove = function(shard, user)
    for _, list in pairs(RELATION_LISTS) do
      redis.call('UNLINK', shard .. ':' .. list .. ':' .. user)
    end
    redis.call('HDEL', Appearance.key(shard), user)
    if redis.call('EXISTS', shard .. ':user:' .. user) == 1 then
      redis.call('HSET', shard .. ':user:' .. user, 'ties', Clock.digits(Clock.us))
    end
  end,

  add = function(shard, rows)
    local entries, count = {}, 0
    for index, row in ipairs(rows) do
      local user, kind, following = row[1], row[2], rows[index + 1]
      entries[count + 1], entries[count + 2], count = row[4], row[3], count + 2
      if not following or following[1] ~= user or following[2] ~= kind or count == MAX_ARGUMENTS then
        local key = shard .. ':' .. RELATION_LISTS[kind] .. ':' .. user
        redis.call('ZADD', key, unpack(entries, 1, count))
        if kind == 'outgoing' or kind == 'incoming' then
          -- A request's time is when it ends.
          redis.call('PEXPIRE', key, Clock.digits(redis.call('ZRANGE', key, -1, -1, 'WITHSCORES')[2] - Clock.ms))
        end
        count = 0
      end
    end
  end,

  list = UserKeys.lister({ friends = true, outgoing = true, incoming = true, blocks = true }),
}
