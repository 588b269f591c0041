-- Reads the records that have waited longest, as a batch for the database. They count as changed until a later call
-- shows that the database has the batch's version. Until then, each call reads the same records again.
-- Key: the partition. Arguments: database, version (the database's), node.
-- Result: the fields of `Taken` in src/recorder/scripts.rs; nil if there is nothing for this node to write.
-- include: lib/clock, lib/tables, recorder/lib/partition, app/lib/tables
-- flags: allow-oom

-- These keep a call to a few milliseconds.
local MAX_RECORDS, MAX_ROWS, MAX_US = 500, 2000, 3000
-- After this long another node writes the batch, in case this one has died.
local LEASE_MS = 800
-- The database raises its own version by 1 for a load or a merge, and must never meet one of these.
local VERSION_GAP = 1000
local MAX_OFFERED_BYTES = 1000

local partition, database, version, node = KEYS[1], unpack(ARGV)
local changed, state = partition .. ':sql:changed', Partition.read(partition)
if state.database ~= database or state.status == 'loading' or not Partition.acknowledge(partition, state, version) then
  return nil
elseif not Partition.is_free_for(state, node) then
  return nil
end

local records, rows_read = {}, 0

---@param name string
local function read(name)
  local key = {}
  for line in string.gmatch(name .. '\n', '([^\n]*)\n') do
    key[#key + 1] = line
  end
  -- A newer node may have noted a table that this one lacks. The error leaves the batch to that node.
  local rows = Tables[key[1]].read(partition, unpack(key, 2))
  records[#records + 1] = { name, rows ~= nil, rows and rows[1] and rows or cjson.null }
  rows_read = rows_read + (rows and #rows or 0)
end

---@return boolean
local function has_time()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2] < Clock.us + MAX_US
end

if state.writing then
  for _, name in ipairs(cjson.decode(state.writing)) do
    read(name)
  end
else
  local names = {}
  for index, name in ipairs(redis.call('ZRANGE', changed, 0, MAX_RECORDS - 1)) do
    read(name)
    names[index] = name
    if rows_read >= MAX_ROWS or index % 50 == 0 and not has_time() then
      break
    end
  end
  if not names[1] then
    return nil
  end
  local since = redis.call('ZSCORE', changed, names[1])
  redis.call('ZREMRANGEBYRANK', changed, 0, #names - 1)
  Partition.update(partition, state, { writing = cjson.encode(names), since = since })
end

local taken = Clock.digits(math.max(state.taken + VERSION_GAP, Clock.us))
Partition.update(partition, state, {
  taken = taken,
  offered = state.offered and string.sub(state.offered, -MAX_OFFERED_BYTES) .. ' ' .. taken or taken,
  holder = node,
  ['until'] = Clock.digits(Clock.ms + LEASE_MS),
})
return { taken, redis.call('EXISTS', changed), cjson.encode(records) }
