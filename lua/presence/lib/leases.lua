-- A user is online while some node holds a lease on them. Heartbeats renew it, so a dead node's leases run out.
--   <shard>:user:<id>  the user's record, with a field `node:<node's id>` -> when that node's lease ends
--   <shard>:online     ZSet: user -> when their last lease ends
-- A draining node leaves a short lease in the field `node:`, so that a user who reconnects at once is never offline.
-- include: lib/changes, lib/clock, lib/shard

local NodeLeases = { LINGERING = 'node:', NOTE_SEEN_MS = 3600000 }

---@param record string the key of a user's record
---@return table<string, number> ends by field
---@return table<string, string> others the record's other fields
function NodeLeases.of(record)
  local fields, leases, others = redis.call('HGETALL', record), {}, {}
  for index = 1, #fields, 2 do
    if string.sub(fields[index], 1, 5) == 'node:' then
      leases[fields[index]] = tonumber(fields[index + 1])
    else
      others[fields[index]] = fields[index + 1]
    end
  end
  return leases, others
end

--- A guest's sessions last as long as their record.
---@param shard string
---@param user string
---@param ttl_ms string
function NodeLeases.extend_record(shard, user, ttl_ms)
  ttl_ms = Clock.jitter(ttl_ms)
  redis.call('PEXPIRE', shard .. ':user:' .. user, ttl_ms)
  if Shard.is_guest(user) then
    redis.call('PEXPIRE', shard .. ':sessions:' .. user, ttl_ms)
  end
end

--- Has the database told when the user was last seen, unless it was told within the hour.
---@param shard string
---@param user string
---@param noted string? the record's field
function NodeLeases.note_seen(shard, user, noted)
  if Clock.ms - (noted or 0) > NodeLeases.NOTE_SEEN_MS then
    redis.call('HSET', shard .. ':user:' .. user, 'noted', Clock.digits(Clock.ms))
    Changes.note(shard, 'users', user)
  end
end

--- Tells the user's other nodes, if there are any, to read the user's record again.
---@param shard string
---@param user string
---@param node string
function NodeLeases.notify_other_nodes(shard, user, node)
  local own = 'node:' .. node
  for _, field in ipairs(redis.call('HKEYS', shard .. ':user:' .. user)) do
    if field ~= own and string.find(field, '^node:') then
      return Shard.announce(shard, { '!' .. user })
    end
  end
end
