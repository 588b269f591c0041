-- A page of servers in order of id, and how many there are in all.
-- Key: the servers. Result: servers; counts, each {pool, region, state, count}.
-- include: lib/request, servers/lib/server
-- flags: allow-oom

---@class Request
---@field after string
---@field count integer

local servers, counts = {}, {}
for _, id in ipairs(redis.call('ZRANGEBYLEX', Server.ids, '(' .. Request.after, '+', 'LIMIT', 0, Request.count)) do
  local server = Server.load(id)
  if server then
    local binding = server.binding or {}
    server.state, server.room, server.match = string.match(server.listed, '^%S+'), binding.room, binding.match
    servers[#servers + 1] = server
  end
end
local fields = redis.call('HGETALL', Server.counts)
for index = 1, #fields, 2 do
  local state, pool, region = string.match(fields[index], '^(%S+) (%S+) (%S*)$')
  table.insert(counts, {
    pool = pool, region = region ~= '' and region or nil, state = state, count = tonumber(fields[index + 1]),
  })
end
return Reply.ok({ servers = Reply.list(servers), counts = Reply.list(counts) })
