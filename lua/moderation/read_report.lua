-- An open report.
-- Key: the reports' prefix. Argument: id. Result: its record, or nil.
-- include: lib/guard
-- flags: allow-oom

local id = ARGV[1]

return redis.call('HGET', KEYS[1] .. ':records', id)
