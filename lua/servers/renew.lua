-- Renews a server on behalf of its waiting call. That call may be stale, so this never brings a server back.
-- Key: the servers. Result: is_registered; binding.
-- include: lib/clock, lib/request, servers/lib/server
-- flags: allow-oom

---@class Request
---@field id string
---@field since integer
---@field wait_ms integer how much longer the call may wait
---@field hung_up? integer when the call came, if it has ended without an answer

local server = Server.load(Request.id)
if not server or server.is_gone or server.since ~= Request.since then
  return Reply.ok({ is_registered = false })
end
-- If the node hangs, the server finds that out only at the end of its wait, and then needs time to reach another.
server.expires = Clock.ms + Request.wait_ms + server.ttl_ms
-- Unless it has called since, it may have crashed, and a match does better to wait for another.
server.is_held = server.is_held or server.renewed == Request.hung_up or nil
Server.store(server)
Server.renew_keys()
return Reply.ok({ is_registered = true, binding = server.binding })
