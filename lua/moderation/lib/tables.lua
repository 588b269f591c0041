-- The tables `reports`, `deleted_messages` and `moderation_log`.
-- include: lib/clock, lib/tables, moderation/lib/log_load, moderation/lib/reports

local MODERATION_RECORDS_PER_LIST = 300

-- position, and the report's JSON in place of `messages`. Rust splits that into the other columns.
Tables.reports = {
  read = function(_, id)
    local position, record = redis.call('ZSCORE', Reports.order, id), redis.call('HGET', Reports.records, id)
    return { position and record and { position + 0, record } or nil }
  end,

  remove = function(_, id)
    Reports.remove(id)
  end,

  add = function(prefix, rows, load)
    local ttl_ms = Clock.digits(load.retention_ms)
    for _, row in ipairs(rows) do
      local id, position, messages, ts, by_id, by_name, user_id, user_name, reason, channel, target, source =
        unpack(row)
      position = position + 0
      -- Pages go by position, and the reports of a merged server can have the same ones.
      while redis.call('ZCOUNT', Reports.order, position, position) > 0 do
        position = position + 1
      end
      local head = cjson.encode({
        id = id, ts = ts + 0, by = { id = by_id, name = by_name }, user = { id = user_id, name = user_name },
        reason = reason or cjson.null, channel = channel or cjson.null, target = target or cjson.null,
      })
      redis.call('ZADD', Reports.order, position, id)
      redis.call('HSET', Reports.records, id, string.sub(head, 1, -2) .. ',"messages":' .. messages .. '}')
      if source then
        local own = prefix .. ':from:' .. source
        redis.call('LREM', own, 0, id)
        redis.call('RPUSH', own, id)
        redis.call('PEXPIRE', own, ttl_ms)
      end
    end
    redis.call('PEXPIRE', Reports.order, ttl_ms)
    redis.call('PEXPIRE', Reports.records, ttl_ms)
  end,

  list = function(prefix, suffix, found, cursor)
    if suffix == 'records' and string.find(prefix, '{m:reports}', 1, true) then
      local page = redis.call('HSCAN', Reports.records, cursor, 'COUNT', MODERATION_RECORDS_PER_LIST / 3)
      for index = 1, #page[2], 2 do
        found(page[2][index])
      end
      return page[1]
    end
  end,
}

-- deleted_at.
Tables.deleted_messages = {
  read = function(prefix, message)
    local deleted_at = tonumber(redis.call('ZSCORE', prefix .. ':deleted', message))
    return { deleted_at and { deleted_at } }
  end,

  remove = function(prefix, message)
    redis.call('ZREM', prefix .. ':deleted', message)
  end,

  add = function(prefix, rows, load)
    for _, row in ipairs(rows) do
      redis.call('ZADD', prefix .. ':deleted', row[2], row[1])
    end
    redis.call('PEXPIRE', prefix .. ':deleted', Clock.digits(load.retention_ms))
  end,

  list = function(prefix, suffix, found, cursor)
    if suffix == 'deleted' and string.find(prefix, '{m:reports}', 1, true) then
      local page = redis.call('ZSCAN', prefix .. ':deleted', cursor, 'COUNT', MODERATION_RECORDS_PER_LIST)
      for index = 1, #page[2], 2 do
        found(page[2][index])
      end
      return page[1]
    end
  end,
}

-- logged_us, previous_us, entry. Rust fills in the other columns. A record is one entry, named by its seq.
Tables.moderation_log = {
  read = function(log, seq)
    -- An erasure notes an entry when it has changed it in its copy of the Stream.
    local entry = redis.call('XRANGE', log .. ':rewrite', seq, seq)[1]
      or redis.call('XRANGE', log .. ':log', seq, seq)[1]
    return { entry and { string.match(entry[1], '%d+$'), entry[2][2], entry[2][4] } }
  end,

  remove = LogLoad.remove,

  clear = function(log)
    redis.call('UNLINK', log .. ':log', log .. ':missed')
  end,

  add = function(log, rows, load)
    for _, row in ipairs(rows) do
      LogLoad.add(log, row[1], row[2], row[3], row[4])
    end
    LogLoad.seal(log, rows[#rows] and rows[#rows][1] .. '-' .. rows[#rows][2], load.retention_ms)
  end,

  list = function(log, suffix, found, cursor)
    if suffix == 'log' and string.find(log, '{m:log}', 1, true) then
      local entries = redis.call('XRANGE', log .. ':log', cursor, '+', 'COUNT', MODERATION_RECORDS_PER_LIST)
      for _, entry in ipairs(entries) do
        found(string.match(entry[1], '^%d+'))
      end
      return entries[MODERATION_RECORDS_PER_LIST] and '(' .. entries[#entries][1]
    end
  end,
}
