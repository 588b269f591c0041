-- When each of some messages was deleted.
-- Key: the reports' prefix. Arguments: the messages' digests. Result: a time or nil for each.
-- include: lib/guard
-- flags: allow-oom

return redis.call('ZMSCORE', KEYS[1] .. ':deleted', unpack(ARGV))
