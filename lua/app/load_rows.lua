-- One call of a load: removes some records of a table, and then stores rows from the database.
-- Key: the partition. Arguments: step, table, load (JSON), keys (JSON), rows (JSON).
-- Result: 1, or 0 if the load must begin again.
-- include: lib/changes, lib/tables, recorder/lib/partition, app/lib/tables

local partition, step, name, load, keys, rows = KEYS[1], unpack(ARGV)
if not Partition.take_step(partition, step) then
  return 0
end
Changes.is_recorded[partition] = false
for _, key in ipairs(cjson.decode(keys)) do
  Tables[name].remove(partition, unpack(key))
end
Tables[name].add(partition, cjson.decode(rows), cjson.decode(load))
return 1
