-- Gives a user a number in their shard. lua/cards/lib/user_number.lua has the layout.
-- include: lib/clock, lib/guest_data, cards/lib/user_number

local NewNumber = {}

---@param shard string
---@param count number
function NewNumber.store_count(shard, count)
  local digits = Clock.digits(count)
  redis.call('SET', shard .. ':index:count', digits)
  redis.call('SET', shard .. ':index:count-copy', digits)
end

--- Makes room for one more user than `count`. The caller stores the new count.
---@param shard string
---@param count number
function NewNumber.grow(shard, count)
  if (count + 1) % UserNumber.PER_HASH ~= 0 then
    return
  end
  local hashes, power = UserNumber.size(count)
  local split = shard .. ':index:' .. (hashes - power)
  local entries, moved, fields = redis.call('HGETALL', split), {}, {}
  for at = 1, #entries, 2 do
    if UserNumber.key(shard, entries[at], count + 1) ~= split then
      moved[#moved + 1], moved[#moved + 2], fields[#fields + 1] = entries[at], entries[at + 1], entries[at]
    end
  end
  if fields[1] then
    redis.call('HSET', shard .. ':index:' .. hashes, unpack(moved))
    redis.call('HDEL', split, unpack(fields))
  end
end

--- The user's number, which is a new one if they had none.
---@param shard string
---@param user string
---@return number
function NewNumber.assign(shard, user)
  local field, count = UserNumber.field(user), UserNumber.count(shard)
  local known = tonumber(redis.call('HGET', UserNumber.key(shard, field, count), field))
  if known then
    return known
  end
  local number = tonumber(redis.call('RPOP', shard .. ':index:free'))
  if not number then
    NewNumber.grow(shard, count)
    number, count = count, count + 1
    NewNumber.store_count(shard, count)
  end
  redis.call('HSET', UserNumber.key(shard, field, count), field, number)
  GuestData.schedule_review(shard, user)
  return number
end

--- The numbers of many users, for a load. It leaves the free numbers to later users.
---@param shard string
---@param fields string[] from UserNumber.field
---@return number[]
function NewNumber.assign_all(shard, fields)
  local count, numbers = UserNumber.count(shard), {}
  for index, field in ipairs(fields) do
    local key = UserNumber.key(shard, field, count)
    numbers[index] = tonumber(redis.call('HGET', key, field))
    if not numbers[index] then
      redis.call('HSET', key, field, Clock.digits(count))
      NewNumber.grow(shard, count)
      numbers[index], count = count, count + 1
    end
  end
  NewNumber.store_count(shard, count)
  return numbers
end
