-- The table `sanctions`: kind, channel ('' for all), name, by_id, by_name, reason, is_reason_shown, imposed_at,
-- ends_at, address, guest_created_at.
-- include: lib/guest_data, lib/tables, lib/user_job, lib/user_keys, sanctions/lib/index, sanctions/lib/restrictions

Tables.sanctions = {
  read = function(shard, user)
    local fields, rows = redis.call('HGETALL', Restrictions.key(shard, user)), {}
    for index = 1, #fields, 2 do
      local kind, channel = string.match(fields[index], '^(%a+) ?(.*)$')
      local sanction = cjson.decode(fields[index + 1])
      local by = type(sanction.by) == 'table' and sanction.by or {}
      rows[#rows + 1] = {
        kind, channel, sanction.user.name, by.id or false, by.name or false, sanction.reason or false,
        sanction.shown and 1 or 0, sanction.since, sanction['until'] or false, sanction.address or false,
        sanction.guest_since or false,
      }
    end
    return rows
  end,

  remove = function(shard, user)
    local key = Restrictions.key(shard, user)
    for _, field in ipairs(redis.call('HKEYS', key)) do
      SanctionIndex.remove(shard, user, field)
    end
    redis.call('UNLINK', key)
  end,

  add = function(shard, rows)
    for _, row in ipairs(rows) do
      local user, kind, channel, name, by_id, by_name, reason, is_shown, since, ends, address, guest_since = unpack(row)
      local field = channel == '' and kind or kind .. ' ' .. channel
      redis.call('HSET', Restrictions.key(shard, user), field, cjson.encode({
        user = { id = user, name = name },
        channel = channel ~= '' and channel or nil,
        by = by_id and { id = by_id, name = by_name } or cjson.null,
        reason = reason or nil,
        shown = is_shown == '1' or nil,
        since = tonumber(since),
        ['until'] = tonumber(ends),
        address = address or nil,
        guest_since = tonumber(guest_since),
      }))
      SanctionIndex.add(shard, user, field)
      if ends then
        UserJob.add(shard, cjson.encode({ lift = { user, field } }), ends + 0)
      end
      GuestData.schedule_review(shard, user)
    end
  end,

  list = UserKeys.lister({ sanctions = true }),
}
