-- The events that the webhook never took:
--   <scope>:order    ZSet: event id -> its position, the time at which it was given up
--   <scope>:records  Hash: event id -> {id, event, cause, position}

local Failed = { order = KEYS[1] .. ':order', records = KEYS[1] .. ':records' }

---@param id string
---@return table?
function Failed.load(id)
  local record = redis.call('HGET', Failed.records, id)
  return record and cjson.decode(record) or nil
end

---@param id string
function Failed.remove(id)
  redis.call('ZREM', Failed.order, id)
  redis.call('HDEL', Failed.records, id)
end
