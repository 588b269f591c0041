-- One node's heartbeat for some users of a shard: takes, renews and releases its leases on them.
-- Key: the shard.
-- Result: records, of the users who arrived and of those whose lease had been lost.
-- Publishes who came online and who went offline.
-- include: lib/appearance, lib/clock, lib/request, lib/shard, presence/lib/leases, presence/lib/name_index
-- include: presence/lib/user_restrictions
-- flags: allow-oom

---@class Arrival
---@field user string
---@field name string
---@field folded_name string

---@class Request
---@field node string
---@field timeout_ms integer
---@field guest_ttl_ms integer
---@field user_ttl_ms integer
---@field arrive Arrival[]
---@field renew string[]
---@field depart {user: string, linger_ms: integer}[]

local shard, lease = KEYS[1], 'node:' .. Request.node
local online, ends = shard .. ':online', Clock.digits(Clock.ms + Request.timeout_ms)
local now, changes, records = Clock.digits(Clock.ms), {}, {}
local guest_ttl_ms, user_ttl_ms = Clock.jitter(Request.guest_ttl_ms), Clock.jitter(Request.user_ttl_ms)

---@param user string
---@param key string
local function extend_ttl(user, key)
  if Shard.is_guest(user) then
    redis.call('PEXPIRE', key, guest_ttl_ms)
    redis.call('PEXPIRE', shard .. ':sessions:' .. user, guest_ttl_ms)
  else
    redis.call('PEXPIRE', key, user_ttl_ms)
  end
end

--- Also indexes the user's name, if the node has sent the folded form of the stored one.
---@param user string
---@param key string
---@param arrival Arrival?
---@return table
local function read_record(user, key, arrival)
  local fields = redis.call('HGETALL', shard .. ':access:' .. user)
  local revoked, grants = nil, {}
  for index = 1, #fields, 2 do
    if fields[index] == 'revoked' then
      revoked = tonumber(fields[index + 1])
    else
      grants[#grants + 1] = cjson.decode(fields[index + 1])
    end
  end
  local bucket, party_bucket, name = unpack(redis.call('HMGET', key, 'bucket', 'party_bucket', 'name'))
  local folded_name = arrival and arrival.name == name and arrival.folded_name
  if folded_name then
    NameIndex.set(shard, user, folded_name)
  end
  return {
    user = user,
    name = name or nil,
    needs_name = name and not folded_name,
    revoked = revoked,
    grants = Reply.list(grants),
    has_seat_location = (bucket or party_bucket) ~= false,
    restrictions = UserRestrictions.read(shard, user),
  }
end

---@param user string
---@param arrival Arrival?
local function renew(user, arrival)
  local key = shard .. ':user:' .. user
  -- If Redis has lost the lease, the node may have missed changes to the record too.
  local was_lost = redis.call('HSET', key, lease, ends, 'seen', now) > 0
  extend_ttl(user, key)
  if redis.call('ZADD', online, 'GT', ends, user) == 1 then
    changes[#changes + 1] = '+' .. user
    if redis.call('HDEL', key, 'room') == 1 then
      Appearance.write(shard, user)
    end
  end
  if arrival or was_lost then
    for field, until_ms in pairs(NodeLeases.of(key)) do
      if field == NodeLeases.LINGERING or until_ms < Clock.ms - Request.timeout_ms then
        redis.call('HDEL', key, field)
      end
    end
    records[#records + 1] = read_record(user, key, arrival)
  end
end

---@param user string
---@param linger_ms number
local function release(user, linger_ms)
  local key = shard .. ':user:' .. user
  redis.call('HDEL', key, lease)
  redis.call('HSET', key, 'seen', now)
  if linger_ms > 0 then
    redis.call('HSET', key, NodeLeases.LINGERING, Clock.ms + linger_ms)
  end
  extend_ttl(user, key)
  local last = 0
  for _, until_ms in pairs(NodeLeases.of(key)) do
    last = math.max(last, until_ms)
  end
  if last > 0 then
    redis.call('ZADD', online, 'XX', last, user)
  elseif redis.call('ZREM', online, user) == 1 then
    NameIndex.set(shard, user, false)
    changes[#changes + 1] = '-' .. user
    if redis.call('HEXISTS', Appearance.key(shard), user) == 1 then
      Appearance.write(shard, user)
    end
  end
end

for _, arrival in ipairs(Request.arrive) do
  renew(arrival.user, arrival)
end
for _, user in ipairs(Request.renew) do
  renew(user)
end
for _, departure in ipairs(Request.depart) do
  release(departure.user, departure.linger_ms)
end
Shard.announce(shard, changes)
return Reply.ok({ records = Reply.list(records) })
