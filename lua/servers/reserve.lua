-- Reserves a free server for each match that can have one, in the order given. A match keeps its earlier reservation.
-- Key: the servers. Result: reserved, each a `Server.bound`; unserved, the matches that found none free.
-- Wakes the servers that it reserves.
-- include: lib/clock, lib/request, servers/lib/server

---@class Request
---@field matches {room: string, match: string, pool: string, region: string?}[]

local MAX_RESERVED = 40

local reserved, unserved, is_exhausted = {}, {}, {}

--- The one that expires last. A server that has died unnoticed is thus taken only when no other is free.
---@param key string
---@return table?
local function free_server(key)
  while not is_exhausted[key] do
    local id, expires = unpack(redis.call('ZREVRANGE', key, 0, 0, 'WITHSCORES'))
    is_exhausted[key] = not id or tonumber(expires) <= Clock.ms
    local server = not is_exhausted[key] and Server.load(id) or nil
    if server and not server.binding and not server.is_held then
      return server
    elseif not is_exhausted[key] then
      -- Redis has lost a key, and so the index is out of step.
      redis.call('ZREM', key, id)
    end
  end
end

---@param wanted table
---@return table?
local function reserve(wanted)
  local id = redis.call('HGET', Server.reserved, wanted.match)
  local server = id and Server.load(id) or nil
  if server and server.binding and server.binding.match == wanted.match then
    return server
  end
  server = free_server(Server.free_key(wanted.pool, wanted.region))
  if server then
    server.binding = { room = wanted.room, match = wanted.match, reserved = Clock.ms }
    Server.store(server)
    redis.call('HSET', Server.reserved, wanted.match, server.id)
    Server.wake(server)
  end
  return server
end

for _, wanted in ipairs(Request.matches) do
  local server = reserve(wanted)
  if server then
    reserved[#reserved + 1] = Server.bound(server)
  else
    unserved[#unserved + 1] = wanted.match
  end
  if #reserved == MAX_RESERVED then
    break
  end
end
if reserved[1] then
  Server.renew_keys()
end
return Reply.ok({ reserved = Reply.list(reserved), unserved = Reply.list(unserved) })
