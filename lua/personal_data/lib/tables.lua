-- The table `erasures`: erased_at, expires_at.
-- include: lib/clock, lib/tables, lib/user_job, lib/user_keys

Tables.erasures = {
  read = function(shard, user)
    local key = shard .. ':erased:' .. user
    local erased_at = redis.call('GET', key)
    return erased_at and { { erased_at, Clock.ms + redis.call('PTTL', key) } } or nil
  end,

  -- Nothing undoes an erasure, and `add` must be able to tell those that Redis has already been through.
  remove = function() end,

  add = function(shard, rows, load)
    for _, row in ipairs(rows) do
      local user, erased_at, ttl_ms = row[1], row[2], row[3] - Clock.ms
      local key = shard .. ':erased:' .. user
      if ttl_ms > 0 and (tonumber(redis.call('GET', key)) or 0) < erased_at + 0 then
        redis.call('SET', key, erased_at, 'PX', Clock.digits(ttl_ms))
        if not load.was_empty then
          -- Redis is from before the erasure, so it has the user's messages again.
          UserJob.add(shard, cjson.encode({ erase_again = { user, erased_at + 0 } }), Clock.ms)
        end
      end
    end
  end,

  list = UserKeys.lister({ erased = true }),
}
