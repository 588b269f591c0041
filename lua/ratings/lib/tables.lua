-- The table `ratings`: rating, value_milli, deviation_milli, matches, changed_at.
-- include: lib/guest_data, lib/tables, lib/user_keys, ratings/lib/standings

Tables.ratings = {
  read = function(shard, user)
    local fields, rows = redis.call('HGETALL', Standings.key(shard, user)), {}
    for index = 2, #fields, 2 do
      rows[index / 2] = { fields[index - 1], unpack(cjson.decode(fields[index])) }
    end
    return rows
  end,

  remove = function(shard, user)
    redis.call('UNLINK', Standings.key(shard, user))
  end,

  add = function(shard, rows)
    for _, row in ipairs(rows) do
      redis.call('HSET', Standings.key(shard, row[1]), row[2], '[' .. table.concat(row, ',', 3, 6) .. ']')
      GuestData.schedule_review(shard, row[1])
    end
  end,

  list = UserKeys.lister({ ratings = true }),
}
