-- How far a partition has been written to the database. <partition>:sql is a Hash:
--   database        `<id> <generation>` of the database
--   status          `ready`, `full` while too many changes wait, or `loading` while it is behind the database
--   applied         the version of the last batch that the database is known to have
--   taken           the last version that was given out
--   writing, since  the names of the records in the batch under way, as JSON, and when the oldest of them changed
--   offered         the versions that nodes have been given for that batch; the database will take at most one
--   holder, until   the node that is writing or loading, and the end of its lease
--   opened          when it was last loaded, or first used
--   step            the number that the loader's next call must have
-- A version is a time in microseconds, and is given out only when Redis has the database's last one. So a Redis that
-- has lost a batch can never come to hold that batch's version.
-- include: lib/clock

local Partition = {}

---@param partition string
---@return table<string, string>
function Partition.read(partition)
  local fields, state = redis.call('HGETALL', partition .. ':sql'), {}
  for index = 1, #fields, 2 do
    state[fields[index]] = fields[index + 1]
  end
  return state
end

---@param partition string
---@param state table<string, string>
---@param changes table<string, string|false> false deletes a field
function Partition.update(partition, state, changes)
  local set, deleted = {}, {}
  for field, value in pairs(changes) do
    if value and value ~= state[field] then
      set[#set + 1], set[#set + 2] = field, value
    elseif not value and state[field] then
      deleted[#deleted + 1] = field
    end
    state[field] = value or nil
  end
  if set[1] then
    redis.call('HSET', partition .. ':sql', unpack(set))
  end
  if deleted[1] then
    redis.call('HDEL', partition .. ':sql', unpack(deleted))
  end
end

--- Ends the batch under way if the database has it. True if the database's version is then the applied one.
---@param partition string
---@param state table<string, string>
---@param version string
---@return boolean
function Partition.acknowledge(partition, state, version)
  if string.find(' ' .. (state.offered or '') .. ' ', ' ' .. version .. ' ', 1, true) then
    Partition.update(partition, state, {
      applied = version, offered = false, writing = false, since = false, holder = false, ['until'] = false,
    })
  end
  return state.applied == version
end

---@param state table<string, string>
---@param node string
---@return boolean
function Partition.is_free_for(state, node)
  return state.holder == nil or state.holder == node or state['until'] + 0 < Clock.ms
end

--- Counts a call of a load. False if it is not the next one: another load has begun, or Redis has lost a call.
---@param partition string
---@param step string
---@return boolean
function Partition.take_step(partition, step)
  local is_next = redis.call('HGET', partition .. ':sql', 'step') == step
  if is_next then
    redis.call('HINCRBY', partition .. ':sql', 'step', 1)
  end
  return is_next
end
