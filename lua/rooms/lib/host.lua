-- A relayed match stands still without its host, and leases last far too long to show in time that a host is lost.
-- So each node with players in such matches reports to their bucket every second (rooms/report_players.lua).
--   <bucket>:relay:nodes          ZSet: node -> its last report
--   <bucket>:relay:silent:<node>  ZSet of the players on that node who answer no ping
--   <bucket>:relay:hosts          ZSet: room -> the node of its host, as a number
--   <bucket>:relay:due            ZSet: room whose host is away -> when the role passes on
-- include: lib/clock, lib/request, seats/lib/group

local Host = { SILENCE_MS = 2500, GRACE_MS = 2500, TTL_MS = 600000 }

---@param name string
---@return string
function Host.key(name)
  return KEYS[1] .. ':relay:' .. name
end

--- Whether the node has shown lately that it lives.
---@param node string
---@return boolean
function Host.is_live(node)
  return tonumber(redis.call('ZSCORE', Host.key('nodes'), node) or 0) + Host.SILENCE_MS > Clock.ms
end

--- Notes that the node which runs this script lives.
function Host.note_node()
  redis.call('ZADD', Host.key('nodes'), Clock.ms, Request.rules.node)
  redis.call('PEXPIRE', Host.key('nodes'), Host.TTL_MS)
end

--- A live node that hears from the member.
---@param member table?
---@return string?
function Host.live_node(member)
  for _, leases in ipairs(member and { member.leases, member.shared } or {}) do
    for node in pairs(leases) do
      if node == Request.rules.node then
        -- Its first report may be a second away.
        Host.note_node()
      end
      if Host.is_live(node) and member and not redis.call('ZSCORE', Host.key('silent:' .. node), member.id) then
        return node
      end
    end
  end
end

--- Starts the host's grace time, unless it has begun.
---@param room string
function Host.suspect(room)
  if redis.call('ZADD', Host.key('due'), 'NX', Clock.ms + Host.GRACE_MS, room) == 1 then
    redis.call('PEXPIRE', Host.key('due'), Host.TTL_MS)
  end
end

--- Files a room in a relayed match under its host's node, or as one whose host is away.
---@param room table
---@return boolean whether the host is there
function Host.watch(room)
  local node = Host.live_node(Group.peek(room, room.host))
  if node then
    -- A node's id is 48 bits in hex, which a score holds exactly.
    redis.call('ZADD', Host.key('hosts'), Clock.digits(tonumber(node, 16)), room.id)
    redis.call('PEXPIRE', Host.key('hosts'), Host.TTL_MS)
    redis.call('ZREM', Host.key('due'), room.id)
  else
    Host.suspect(room.id)
  end
  return node ~= nil
end

---@param room string
function Host.forget(room)
  redis.call('ZREM', Host.key('hosts'), room)
  redis.call('ZREM', Host.key('due'), room)
end
