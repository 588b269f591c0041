-- Leases a partition that is behind the database to the node that will load it, or renews that lease. Batched.
-- Key: the partition. Arguments: node, lease_ms, step (that of the load's first call; '' to renew).
-- Result: the versions that Redis may have, the applied one first; nil if the partition is not this node's to load.
-- include: lib/batch, lib/clock, recorder/lib/partition
-- flags: allow-oom

return Batch.each(function(partition, node, lease_ms, step)
  local state = Partition.read(partition)
  if state.status ~= 'loading' or not Partition.is_free_for(state, node) or step == '' and state.holder ~= node then
    return nil
  end
  Partition.update(partition, state, {
    holder = node, ['until'] = Clock.digits(Clock.ms + lease_ms), step = step ~= '' and step or nil,
  })
  return { state.applied, state.offered }
end)
