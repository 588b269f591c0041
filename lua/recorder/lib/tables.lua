-- The table `nonces`: result, expires_at. A record's key is its partition's tag, and the nonce's digest.
-- include: lib/clock, lib/tables

Tables.nonces = {
  read = function(partition, _, digest)
    local key = partition .. ':nonce:' .. digest
    local result = redis.call('GET', key)
    return { result and { result, Clock.ms + redis.call('PTTL', key) } or nil }
  end,

  remove = function(partition, _, digest)
    redis.call('UNLINK', partition .. ':nonce:' .. digest)
  end,

  add = function(partition, rows)
    for _, row in ipairs(rows) do
      local ttl_ms = row[4] - Clock.ms
      if ttl_ms > 0 then
        redis.call('SET', partition .. ':nonce:' .. row[2], row[3], 'PX', Clock.digits(ttl_ms))
      end
    end
  end,

  -- A key does not show whether its nonce is one of the few that are recorded. But when a partition is replaced, every
  -- nonce must go with the change that it stands for.
  list = function(partition, suffix, found, _, action)
    local digest = action == 'remove' and string.match(suffix, '^nonce:(.*)$')
    if digest then
      found(string.match(partition, '{(.*)}'), digest)
    end
  end,
}
