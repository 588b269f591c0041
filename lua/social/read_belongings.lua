-- A guest's status and privacy settings, and their inbox.
-- Key: the guest's shard. Result: settings, by the profile's field; items, each with its seq and body.
-- include: lib/guard, lib/log, lib/request, social/lib/inbox_items, social/lib/rules
-- flags: allow-oom

local fields, settings = redis.call('HGETALL', KEYS[1] .. ':profile:' .. Request.user), {}
for index = 1, #fields, 2 do
  settings[fields[index]] = fields[index + 1]
end
settings.name = nil

local log, items = InboxItems.log(KEYS[1], Request.user), {}
Log.drop_older(log, Rules.inbox_ttl_ms)
for index, entry in ipairs(redis.call('XRANGE', log .. ':log', '-', '+')) do
  items[index] = { seq = Log.seq(entry[1]), body = entry[2][4] }
end
return Reply.ok({ settings = settings, items = Reply.list(items) })
