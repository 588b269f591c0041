-- Entries of the audit trail, newest first.
-- Key: the audit trail. Arguments: the text below which they sort, and how many. Result: each entry's JSON.
-- flags: allow-oom

return redis.call('ZRANGE', KEYS[1] .. ':entries', '(' .. ARGV[1], '-', 'BYLEX', 'REV', 'LIMIT', 0, ARGV[2])
