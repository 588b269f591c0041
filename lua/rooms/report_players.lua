-- A node says that it lives, and which of its players in the bucket's relayed matches do not answer. The script then
-- replaces the hosts who have been away for their grace time. rooms/lib/host.lua has the keys.
-- Key: the bucket. Result: was_live, whether the node's last report was recent; more, if other rooms are due.
-- Publishes the rooms that get a new host, and their listings.
-- include: lib/clock, lib/request, seats/lib/group, seats/lib/store, rooms/lib/host, rooms/lib/room
-- flags: allow-oom

---@class Request
---@field silent string[] users
---@field silent_hosts string[] the rooms that some of them host
---@field may_judge boolean false until other nodes have had time to report after an outage

local ROOMS_PER_CALL, SUSPECTS_PER_CALL = 20, 500

local node, nodes, hosts, due = Request.rules.node, Host.key('nodes'), Host.key('hosts'), Host.key('due')

local function note_report()
  Host.note_node()
  redis.call('PEXPIRE', hosts, Host.TTL_MS)
  redis.call('PEXPIRE', due, Host.TTL_MS)
  local silent = Host.key('silent:' .. node)
  redis.call('DEL', silent)
  for _, user in ipairs(Request.silent) do
    redis.call('ZADD', silent, 0, user)
  end
  if Request.silent[1] then
    redis.call('PEXPIRE', silent, Host.SILENCE_MS)
  end
  for _, room in ipairs(Request.silent_hosts) do
    Host.suspect(room)
  end
end

--- Starts the grace time of the hosts on a node that has stopped reporting.
---@return boolean whether there may be more of them
local function suspect_dead_node()
  local dead = redis.call('ZRANGEBYSCORE', nodes, '-inf', Clock.ms - Host.SILENCE_MS, 'LIMIT', 0, 1)[1]
  if not dead then
    return false
  end
  local score = Clock.digits(tonumber(dead, 16))
  local rooms = redis.call('ZRANGEBYSCORE', hosts, score, score, 'LIMIT', 0, SUSPECTS_PER_CALL)
  for _, room in ipairs(rooms) do
    redis.call('ZREM', hosts, room)
    Host.suspect(room)
  end
  if #rooms < SUSPECTS_PER_CALL then
    redis.call('ZREM', nodes, dead)
  end
  return true
end

--- Gives the role to the longest-standing player who is there.
---@param room table
local function replace_host(room)
  local may_return = false
  for _, member in ipairs(Group.members(room)) do
    if member.connected and not member.spectator then
      if Host.live_node(member) then
        room.host = member.id
        return Store.commit(room)
      end
      may_return = true
    end
  end
  -- A player who logs in again causes a store, which watches the room anew. One who answers again does not.
  Host.forget(room.id)
  if may_return then
    Host.suspect(room.id)
  end
end

local was_live = Host.is_live(node)
note_report()
if not (was_live and Request.may_judge) then
  return Reply.ok({ was_live = was_live, more = false })
end

local has_dead_node = suspect_dead_node()
local rooms = redis.call('ZRANGEBYSCORE', due, '-inf', Clock.ms, 'LIMIT', 0, ROOMS_PER_CALL)
for _, id in ipairs(rooms) do
  local room = Group.load(id)
  if not (room and room.relay) then
    Host.forget(id)
  elseif not Host.watch(room) then
    replace_host(room)
  end
end
return Reply.ok({ was_live = true, more = has_dead_node or #rooms == ROOMS_PER_CALL })
