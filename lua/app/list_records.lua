-- Finds the records that some of a partition's keys hold, and notes them as changed or removes them.
-- Key: the partition. Arguments: step ('' outside a load), action (`note` or `remove`), cursor, the keys' suffixes.
-- Result: the fields of `Listed` in src/recorder/scripts.rs; nil if the load must begin again.
-- include: lib/changes, lib/tables, recorder/lib/partition, app/lib/tables
-- flags: allow-oom

local partition, step, action, cursor = KEYS[1], unpack(ARGV, 1, 3)
if step ~= '' and not Partition.take_step(partition, step) then
  return nil
end
Changes.is_recorded[partition] = action == 'note'

local count, unfinished, listing = 0, {}, ''

---@param ... string
local function found(...)
  count = count + 1
  if action == 'note' then
    Changes.note(partition, listing, ...)
  else
    local remove = Tables[listing].clear or Tables[listing].remove
    remove(partition, ...)
  end
end

for index = 4, #ARGV do
  for name, recorded in pairs(Tables) do
    listing = name
    local next_cursor = recorded.list(partition, ARGV[index], found, cursor, action)
    if next_cursor and next_cursor ~= '0' then
      unfinished[#unfinished + 1] = { ARGV[index], next_cursor }
    end
  end
end
return { count, unfinished }
