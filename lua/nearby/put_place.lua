-- Stores or replaces a place's record. The caller then changes the areas.
-- Key: the places. Result: record; old, the entry that it replaces, if any.
-- include: lib/clock, lib/location, lib/request, nearby/lib/places

---@class Request
---@field id string
---@field text string the new entry without its stamp
---@field meta string
---@field ttl_ms? integer
---@field max_places integer

local id = Request.id
local old = Places.entry(id)
if not old and redis.call('HLEN', Places.records) >= Request.max_places then
  return Reply.refuse('conflict', 'there are as many places as nearby.max_places allows', 'too_many_places')
end

local record = {
  entry = Location.new_entry(Request.text), meta = Request.meta, expires = Request.ttl_ms and Clock.ms + Request.ttl_ms,
}
redis.call('HSET', Places.records, id, cjson.encode(record))
redis.call('ZADD', Places.ids, 0, id)
if record.expires then
  redis.call('ZADD', Places.ends, Clock.digits(record.expires), id)
else
  redis.call('ZREM', Places.ends, id)
end
if old then
  Location.retire(KEYS[1], old, Location.SETTLE_MS)
end
return Reply.ok({ record = record, old = old or nil })
