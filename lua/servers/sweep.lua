-- Removes the servers that have stopped renewing.
-- Key: the servers. Result: expired, how many; lost, each a `Server.bound` whose bucket the node must tell;
-- more, if others are due; woke, when sweeps resumed after the last outage.
-- include: lib/clock, lib/eviction_grace, lib/request, servers/lib/server
-- flags: allow-oom

---@class Request
---@field count integer the most servers to look at

-- Sweeps that are always late must not keep a dead server for ever.
local MAX_REPRIEVES = 3

-- Each server has a time to live of its own, so only the end of the last outage matters here.
local _, woke = EvictionGrace.may_evict(KEYS[1], math.huge, 0)
local expired, lost = 0, {}

---@param server table
local function sweep(server)
  if server.is_gone or server.expires > Clock.ms then
    Server.store(server)
  elseif woke + server.ttl_ms > Clock.ms and (server.reprieves or 0) < MAX_REPRIEVES then
    -- It could not renew while Redis or every node was away.
    server.expires, server.reprieves = woke + server.ttl_ms, (server.reprieves or 0) + 1
    Server.store(server)
  else
    expired = expired + 1
    Server.remove(server)
  end
  if server.binding and server.binding.lost then
    lost[#lost + 1] = Server.bound(server)
  end
end

local due = redis.call('ZRANGEBYSCORE', Server.due, '-inf', Clock.ms, 'LIMIT', 0, Request.count)
for _, id in ipairs(due) do
  local server = Server.load(id)
  if server then
    sweep(server)
  else
    Server.remove({ id = id })
  end
end
if due[1] then
  Server.renew_keys()
end
return Reply.ok({ expired = expired, lost = Reply.list(lost), more = #due == Request.count, woke = woke })
