-- Notes which lasting records have changed, so that a node writes them to the database (src/recorder).
--   <partition>:sql:changed  ZSet: a record's name -> when it first changed after it was last read
-- A record's name is its table and the values of its key, a line each.
-- include: lib/clock

-- `is_recorded` has the partitions for which this call has found out.
local Changes = { is_recorded = {} }

--- Does nothing unless Redis says that the partition has a database, so a node without one records its changes too.
---@param partition string
---@param ... string the table, and the values of the key
function Changes.note(partition, ...)
  if Changes.is_recorded[partition] == nil then
    Changes.is_recorded[partition] = redis.call('EXISTS', partition .. ':sql') == 1
  end
  if Changes.is_recorded[partition] then
    redis.call('ZADD', partition .. ':sql:changed', 'NX', Clock.digits(Clock.ms), table.concat({ ... }, '\n'))
  end
end
