-- Takes a node's lease on a user, and reads what the user's connections need from their shard. Batched.
-- Key: the user's shard. Arguments: user, node, timeout_ms, ttl_ms (the record's), name, folded_name.
-- Result: the fields of `Record` in scripts.rs.
-- Publishes who came online.
-- include: lib/appearance, lib/batch, lib/clock, lib/guard, presence/lib/announcements, presence/lib/leases
-- include: lib/location, presence/lib/name_index, presence/lib/user_restrictions
-- flags: allow-oom

local now = Clock.digits(Clock.ms)

---@param shard string
---@param user string
---@return number revoked
---@return string[] grants
local function read_access(shard, user)
  local fields, revoked, grants = redis.call('HGETALL', shard .. ':access:' .. user), 0, {}
  for index = 1, #fields, 2 do
    if fields[index] == 'revoked' then
      revoked = fields[index + 1] + 0
    else
      grants[#grants + 1] = fields[index + 1]
    end
  end
  return revoked, grants
end

local records = Batch.each(function(shard, user, node, timeout_ms, ttl_ms, name, folded_name)
  local key, ends = shard .. ':user:' .. user, Clock.digits(Clock.ms + timeout_ms)
  local leases, record = NodeLeases.of(key)
  for field, until_ms in pairs(leases) do
    if field == NodeLeases.LINGERING or until_ms < Clock.ms - timeout_ms then
      redis.call('HDEL', key, field)
    end
  end
  redis.call('HSET', key, 'node:' .. node, ends, 'seen', now)
  NodeLeases.extend_record(shard, user, ttl_ms)
  if Changes.is_recorded[shard] then
    NodeLeases.note_seen(shard, user, record.noted)
  end
  if redis.call('ZADD', shard .. ':online', 'GT', ends, user) == 1 then
    Announcements.add(shard, '+' .. user)
    Location.end_of(shard, user, record.location)
    if record.room then
      redis.call('HDEL', key, 'room', 'open_party')
      Appearance.write(shard, user)
    end
  end
  -- If the user has another name, the node folds that one and calls again.
  if record.name == name then
    NameIndex.set(shard, user, folded_name)
  end
  local restrictions, revoked, grants = UserRestrictions.read(shard, user), read_access(shard, user)
  local has_seat_location = (record.bucket or record.party_bucket) ~= nil
  return {
    record.name or false,
    record.name ~= nil and record.name ~= name,
    revoked,
    grants,
    has_seat_location,
    record.results ~= nil,
    restrictions and cjson.encode(restrictions) or false,
  }
end)
Announcements.publish()
return records
