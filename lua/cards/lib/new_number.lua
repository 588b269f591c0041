-- Gives a user a number in their shard. lua/cards/lib/user_number.lua has the layout.
-- include: lib/clock, lib/guest_data, cards/lib/user_number

local NewNumber = {}

--- Makes room for one more user than `count`.
---@param shard string
---@param count number
function NewNumber.grow(shard, count)
  local digits = Clock.digits(count + 1)
  redis.call('SET', shard .. ':index:count', digits)
  redis.call('SET', shard .. ':index:count-copy', digits)
  if (count + 1) % UserNumber.PER_HASH ~= 0 then
    return
  end
  local hashes, power = UserNumber.size(count)
  local split = shard .. ':index:' .. (hashes - power)
  local entries = redis.call('HGETALL', split)
  for at = 1, #entries, 2 do
    local key = UserNumber.key(shard, entries[at], count + 1)
    if key ~= split then
      redis.call('HSET', key, entries[at], entries[at + 1])
      redis.call('HDEL', split, entries[at])
    end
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
  end
  redis.call('HSET', UserNumber.key(shard, field, count), field, number)
  GuestData.schedule_review(shard, user)
  return number
end
