-- Opens a partition that has been loaded.
-- Key: the partition. Arguments: step, version (the database's). Result: 1, or 0 if the load must begin again.
-- Publishes a version that follows none that a node has, so that every node reads again what it has cached.
-- include: lib/clock, lib/version, recorder/lib/partition
-- flags: allow-oom

local partition, step, version = KEYS[1], unpack(ARGV)
if not Partition.take_step(partition, step) then
  return 0
end
local state = Partition.read(partition)
Partition.update(partition, state, {
  status = 'ready',
  applied = version,
  taken = Clock.digits(math.max(version + 0, tonumber(state.taken) or 0, Clock.us)),
  opened = Clock.digits(Clock.ms),
  offered = false,
  holder = false,
  ['until'] = false,
  step = false,
})
redis.call('SET', partition .. ':version', Clock.digits(Version.after(Version.of(partition))))
Version.publish(partition, {})
return 1
