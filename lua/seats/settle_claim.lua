-- Closes a claim on a seat location, whose commit has succeeded or failed. Batched.
-- Key: the user's shard. Arguments: user, prefix, node, token. Result: 1 if the user's inbox has any items.
-- Publishes to the user's other nodes that the record has changed.
-- include: lib/batch, presence/lib/leases, social/lib/inbox_items
-- flags: allow-oom

return Batch.each(function(shard, user, prefix, node, token)
  local record = shard .. ':user:' .. user
  if redis.call('HGET', record, prefix .. 'claim') == token then
    redis.call('HDEL', record, prefix .. 'deadline')
    NodeLeases.notify_other_nodes(shard, user, node)
  end
  return redis.call('EXISTS', InboxItems.log(shard, user) .. ':log')
end)
