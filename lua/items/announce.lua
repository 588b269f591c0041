-- Tells a user's nodes that the database has a change to the user's items, mail, quests or trades. Batched.
-- Key: the user's shard. Arguments: topic, user (empty for all of the shard's users).
-- include: lib/batch, presence/lib/announcements
-- flags: allow-oom

local results = Batch.each(function(shard, topic, user)
  Announcements.add(shard, '$' .. topic .. ' ' .. user)
end)
Announcements.publish()
return results
