-- The backend's places, under KEYS[1]. lib/location.lua explains entries.
--   <places>:records  Hash: id -> JSON of its entry, meta and expires
--   <places>:ids      ZSet of every id, in order of bytes
--   <places>:ends     ZSet: id -> when it expires
-- include: lib/clock, lib/location

local Places = { records = KEYS[1] .. ':records', ids = KEYS[1] .. ':ids', ends = KEYS[1] .. ':ends' }

--- The sweeper may be late, so every read checks the time.
---@param ids string[]
---@return (string|false)[] records
function Places.in_force(ids)
  if not ids[1] then
    return {}
  end
  local records = redis.call('HMGET', Places.records, unpack(ids))
  for index, ends in ipairs(redis.call('ZMSCORE', Places.ends, unpack(ids))) do
    if ends and ends + 0 <= Clock.ms then
      records[index] = false
    end
  end
  return records
end

---@param id string
---@return string|false entry
function Places.entry(id)
  local record = redis.call('HGET', Places.records, id)
  return record and cjson.decode(record).entry
end

---@param id string
---@return string|false entry the one that it had
function Places.delete(id)
  local entry = Places.entry(id)
  redis.call('HDEL', Places.records, id)
  redis.call('ZREM', Places.ids, id)
  redis.call('ZREM', Places.ends, id)
  if entry then
    Location.retire(KEYS[1], entry, 0)
  end
  return entry
end
