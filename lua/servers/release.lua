-- Drops a server's binding, unless it has another by now. The match's bucket must have settled that binding.
-- Key: the servers.
-- include: lib/request, servers/lib/server
-- flags: allow-oom

---@class Request
---@field id string
---@field match string
---@field reserved integer

local server = Server.load(Request.id)
local binding = server and server.binding
if server and binding and binding.match == Request.match and binding.reserved == Request.reserved then
  Server.unreserve(server)
  server.binding = nil
  if server.is_gone then
    Server.remove(server)
  else
    Server.store(server)
    Server.renew_keys()
  end
end
return Reply.ok({})
