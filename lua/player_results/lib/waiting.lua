-- The results that a player has yet to read.
--   <shard>:results:<user>       Hash: match -> `StoredResult` of src/features/player_results/scripts.rs, as JSON
--   <shard>:results-sent:<user>  ZSet: each player who may hold a result that this host wrote -> when they last got one
--   <shard>:results-rated        ZSet: each player who may hold a result with ratings -> when they last got one
-- The user's record has the field `results` while any wait, so that a login needs no command to find out.

local Waiting = { TTL_MS = 604800000, MAX_COUNT = 20, MAX_BYTES = 65536 }

---@param shard string
---@param user string
---@return string
function Waiting.key(shard, user)
  return shard .. ':results:' .. user
end

---@param shard string
---@param host string
---@return string
function Waiting.recipients_key(shard, host)
  return shard .. ':results-sent:' .. host
end

---@param shard string
---@return string
function Waiting.rated_key(shard)
  return shard .. ':results-rated'
end

--- Inside a string these quotes would be escaped, so only the field can match.
---@param json string
---@return boolean
function Waiting.has_ratings(json)
  return string.find(json, '"ratings":{', 1, true) ~= nil
end

--- Spares decoding the result. Inside a string these quotes would be escaped, so only the field can match.
---@param json string
---@return string
function Waiting.stamp(json)
  return string.match(json, '"stamp":"(%d+)"')
end

--- Newest first.
---@param key string
---@return {match: string, stamp: string, json: string}[]
function Waiting.read(key)
  local fields, entries = redis.call('HGETALL', key), {}
  for index = 2, #fields, 2 do
    entries[index / 2] = { match = fields[index - 1], stamp = Waiting.stamp(fields[index]), json = fields[index] }
  end
  table.sort(entries, function(a, b)
    return tonumber(a.stamp) > tonumber(b.stamp)
  end)
  return entries
end

--- Takes an erased user's words and rating out of one result.
---@param key string
---@param entry {match: string, json: string}
---@param erased string
function Waiting.erase_from(key, entry, erased)
  local stored = cjson.decode(entry.json)
  local is_author, is_rated = stored.by == erased, stored.ratings and stored.ratings[erased]
  if is_author then
    stored.by, stored.result = nil, nil
  end
  if is_rated then
    stored.ratings[erased] = nil
  end
  if is_author or is_rated then
    redis.call('HSET', key, entry.match, cjson.encode(stored))
  end
end

--- Whether the user was erased after a match began. Its result is then no longer theirs.
---@param shard string
---@param user string
---@param started string '' if an older node began the match
---@return boolean
function Waiting.was_erased(shard, user, started)
  return tonumber(redis.call('GET', shard .. ':erased:' .. user) or -1) >= (tonumber(started) or 0)
end
