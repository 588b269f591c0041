-- Registers or renews a server. Other details under a known id mean that the earlier process has gone.
-- Key: the servers. Result: since; renewed; is_new; binding.
-- include: lib/clock, lib/request, servers/lib/server
-- flags: allow-oom

---@class Request
---@field id string
---@field pool string
---@field region? string
---@field address string
---@field ttl_ms integer
---@field running? {room: string, match: string}
---@field max_servers integer

local server = Server.load(Request.id)
if not server and redis.call('HLEN', Server.all) >= Request.max_servers then
  return Reply.refuse('conflict', 'at most ' .. Request.max_servers .. ' game servers can register', 'too_many_servers')
end
server = server or { id = Request.id }

local is_new = server.is_gone or server.address ~= Request.address or server.pool ~= Request.pool
  or server.region ~= Request.region
if is_new then
  Server.lose_binding(server)
  server.pool, server.region, server.address = Request.pool, Request.region, Request.address
  server.since, server.is_gone = math.max(Clock.ms, (server.since or 0) + 1), nil
end
server.ttl_ms, server.renewed, server.expires = Request.ttl_ms, Clock.ms, Clock.ms + Request.ttl_ms
server.reprieves, server.is_held = nil, Request.running and true
if Request.running and not server.binding then
  -- A failover has lost the binding. Without it, the match would not end if the server were lost too.
  server.binding = { room = Request.running.room, match = Request.running.match, reserved = Clock.ms }
end
Server.store(server)
Server.renew_keys()
return Reply.ok({ since = server.since, renewed = server.renewed, is_new = is_new, binding = server.binding })
