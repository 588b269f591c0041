-- The game servers of every pool. They share one prefix, so that an id is one server whatever its pool.
--   <servers>:all                    Hash: id -> the server, as JSON
--   <servers>:ids                    ZSet of every id, in order of bytes
--   <servers>:due                    ZSet: id -> when the sweeper must next look at it
--   <servers>:free:<pool>[:<region>] ZSet: each free server -> when it expires
--   <servers>:reserved               Hash: match -> the id of the server that is reserved for it
--   <servers>:counts                 Hash: `<free or busy> <pool> <region or nothing>` -> how many
-- A server has, besides what it registered with:
--   since, renewed, expires  when its process registered, when its latest call came, and when it counts as lost
--   reprieves                how often an outage has put that off since the latest call
--   is_held                  its latest call named a match or was hung up, so it gets no new match
--   is_gone                  it has expired or been deleted, and stays only until its binding is released
--   binding                  {room, match, reserved}: its match, and when it was reserved for that. Once the process
--                            has gone it also has `lost`, the time of that process's last call.
-- A binding is released only when the match's bucket has ended the match or can no longer give it this server.
-- include: lib/clock

local Server = {
  TTL_MS = 86400000, RETRY_MS = 2000, all = KEYS[1] .. ':all', ids = KEYS[1] .. ':ids', due = KEYS[1] .. ':due',
  reserved = KEYS[1] .. ':reserved', counts = KEYS[1] .. ':counts',
}

---@param pool string
---@param region string? none for the whole pool
---@return string
function Server.free_key(pool, region)
  return KEYS[1] .. ':free:' .. pool .. (region and ':' .. region or '')
end

---@param id string
---@return table?
function Server.load(id)
  local stored = redis.call('HGET', Server.all, id)
  return stored and cjson.decode(stored) or nil
end

--- What a node needs to settle the server's binding in the match's bucket.
---@param server table
---@return table
function Server.bound(server)
  return { server = server.id, address = server.address, ttl_ms = server.ttl_ms, binding = server.binding }
end

--- Makes a waiting call of the server look again.
---@param server table
function Server.wake(server)
  redis.call('SPUBLISH', KEYS[1] .. ':server:' .. server.id, '')
end

--- Takes the server out of the counts and the free servers. `listed` is where `Server.store` last put it.
---@param server table
function Server.unlist(server)
  if not server.listed then
    return
  end
  if redis.call('HINCRBY', Server.counts, server.listed, -1) <= 0 then
    redis.call('HDEL', Server.counts, server.listed)
  end
  local pool, region = string.match(server.listed, '^free (%S+) (%S*)$')
  if pool then
    redis.call('ZREM', Server.free_key(pool), server.id)
  end
  if pool and region ~= '' then
    redis.call('ZREM', Server.free_key(pool, region), server.id)
  end
end

---@param server table
function Server.store(server)
  local pool, region, is_free = server.pool, server.region, not server.binding and not server.is_held
  local listed = (is_free and 'free ' or 'busy ') .. pool .. ' ' .. (region or '')
  if listed ~= server.listed then
    Server.unlist(server)
    server.listed = listed
    redis.call('HINCRBY', Server.counts, listed, 1)
    redis.call('ZADD', Server.ids, 0, server.id)
  end
  redis.call('HSET', Server.all, server.id, cjson.encode(server))
  -- If the node that found the loss crashes before it has told the bucket, a sweep finds it again.
  local is_lost = server.binding and server.binding.lost
  redis.call('ZADD', Server.due, is_lost and Clock.ms + Server.RETRY_MS or server.expires, server.id)
  if not is_free then
    return
  end
  for _, key in ipairs({ Server.free_key(pool), region and Server.free_key(pool, region) }) do
    redis.call('ZADD', key, server.expires, server.id)
    redis.call('PEXPIRE', key, Server.TTL_MS)
  end
end

--- Nobody sweeps once the settings have no pool, so a script that may have made a key ends with this.
function Server.renew_keys()
  for _, key in ipairs({ Server.all, Server.ids, Server.due, Server.reserved, Server.counts }) do
    redis.call('PEXPIRE', key, Server.TTL_MS)
  end
end

--- Lets the server's match reserve another.
---@param server table
function Server.unreserve(server)
  if redis.call('HGET', Server.reserved, server.binding.match) == server.id then
    redis.call('HDEL', Server.reserved, server.binding.match)
  end
end

--- Notes that the process which had the server's match is gone. The caller stores the server.
---@param server table
function Server.lose_binding(server)
  if server.binding and not server.binding.lost then
    server.binding.lost = server.renewed
    Server.unreserve(server)
  end
end

--- Deletes the server. One with a binding stays as `is_gone`, until a node has told the bucket and released it.
---@param server table
function Server.remove(server)
  if server.binding then
    server.is_gone = true
    Server.lose_binding(server)
    return Server.store(server)
  end
  Server.unlist(server)
  redis.call('HDEL', Server.all, server.id)
  redis.call('ZREM', Server.ids, server.id)
  redis.call('ZREM', Server.due, server.id)
end
