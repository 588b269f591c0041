-- The matches that wait for a game server from a pool.
--   <bucket>:unassigned  Hash: room -> `<since> <match> <pool> <region, if any>`
-- include: lib/clock, lib/request, seats/lib/group

local Unassigned = { key = KEYS[1] .. ':unassigned' }

---@param room table one that has a `pool`, and is starting
function Unassigned.add(room)
  local since = Clock.digits(room.state_ends - Request.kind_rules.start_timeout_ms)
  local wanted = table.concat({ since, room.match, room.pool.name, room.pool.region or '' }, ' ')
  redis.call('HSET', Unassigned.key, room.id, wanted)
  redis.call('PEXPIRE', Unassigned.key, Group.TTL_MS)
end

---@param id string the room's
function Unassigned.remove(id)
  redis.call('HDEL', Unassigned.key, id)
end
