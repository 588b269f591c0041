-- Takes a server out of its pool.
-- Key: the servers. Result: binding, whose bucket the node must tell; or kept, the `Server.bound` of a server that
-- may have a match and so stays. Wakes the server.
-- include: lib/nonce, lib/request, servers/lib/server
-- flags: allow-oom

---@class Request
---@field id string
---@field if_free boolean

if Nonce.recall() then
  return Reply.ok({})
end
local server = Server.load(Request.id)
if not server then
  return Reply.refuse('not_found', 'there is no such game server', 'no_such_server')
elseif Request.if_free and server.binding and not server.binding.lost then
  return Reply.ok({ kept = Server.bound(server) })
end
Server.remove(server)
Server.wake(server)
Nonce.record(server.id)
return Reply.ok({ binding = server.binding })
