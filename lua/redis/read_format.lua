-- The format version of the data, for `lobbyd check`, which writes nothing.
-- Key: the version. Argument: this node's version.
-- Result: the stored version, or else this node's; the database that Redis names, or nil.
-- flags: allow-oom

return { redis.call('GET', KEYS[1]) or ARGV[1], redis.call('GET', KEYS[1] .. ':database') }
