-- Numbers a shard's users from 0, so that their cards and their days of activity can be a few bits each:
--   <shard>:index:<n>    Hash: 12 bytes of the digest of an id -> the user's number
--   <shard>:index:count  String: how many numbers have been given out; <shard>:index:count-copy likewise
--   <shard>:index:free   List: the numbers of users who were erased
-- The Hashes grow by linear hashing: every PER_HASH new users split one. So at any size each stays under the 128
-- entries up to which Redis packs a Hash into one allocation. Stored data depends on all of this.

local Index = { PER_HASH = 40 }

---@param user string
---@return string
function Index.field(user)
  local digest = redis.sha1hex(user)
  local function word(nth)
    return tonumber(digest:sub(8 * nth - 7, 8 * nth), 16)
  end
  return struct.pack('>I4I4I4', word(1), word(2), word(3))
end

--- Kept twice: if it were lost, new users would be given the numbers, and so the cards, of others.
---@param shard string
---@return number
function Index.count(shard)
  local copies = redis.call('MGET', shard .. ':index:count', shard .. ':index:count-copy')
  return tonumber(copies[1] or copies[2]) or 0
end

--- How many Hashes there are, and the greatest power of two that is no greater.
---@param count number
---@return number, number
function Index.size(count)
  local hashes, power = math.floor(count / Index.PER_HASH) + 1, 1
  while 2 * power <= hashes do
    power = 2 * power
  end
  return hashes, power
end

---@param shard string
---@param field string
---@param count number
---@return string
function Index.key(shard, field, count)
  local hashes, power = Index.size(count)
  local nth = struct.unpack('>I4', field) % (2 * power)
  return shard .. ':index:' .. (nth < hashes and nth or nth - power)
end

---@param shard string
---@param user string
---@return number?
function Index.find(shard, user)
  local field = Index.field(user)
  return tonumber(redis.call('HGET', Index.key(shard, field, Index.count(shard)), field))
end

--- Makes room for one more user than `count`.
---@param shard string
---@param count number
function Index.grow(shard, count)
  redis.call('SET', shard .. ':index:count', count + 1)
  redis.call('SET', shard .. ':index:count-copy', count + 1)
  if (count + 1) % Index.PER_HASH ~= 0 then
    return
  end
  local hashes, power = Index.size(count)
  local split = shard .. ':index:' .. (hashes - power)
  local entries = redis.call('HGETALL', split)
  for at = 1, #entries, 2 do
    local key = Index.key(shard, entries[at], count + 1)
    if key ~= split then
      redis.call('HSET', key, entries[at], entries[at + 1])
      redis.call('HDEL', split, entries[at])
    end
  end
end

--- Numbers a user who has no number.
---@param shard string
---@param user string
---@return number
function Index.add(shard, user)
  local field, count = Index.field(user), Index.count(shard)
  local number = tonumber(redis.call('RPOP', shard .. ':index:free'))
  if not number then
    Index.grow(shard, count)
    number, count = count, count + 1
  end
  redis.call('HSET', Index.key(shard, field, count), field, number)
  People.follow_guest(shard, user)
  return number
end

--- The next new user gets the number, so first clear all that is kept under it.
---@param shard string
---@param user string
---@param number number
function Index.remove(shard, user, number)
  local field = Index.field(user)
  redis.call('HDEL', Index.key(shard, field, Index.count(shard)), field)
  redis.call('RPUSH', shard .. ':index:free', number)
end
