-- Deletes what ties a partition, or the format's keys, to a database.
-- Key: a partition, or the format version.
-- flags: allow-oom

redis.call('UNLINK', KEYS[1] .. ':sql', KEYS[1] .. ':sql:changed', KEYS[1] .. ':database', KEYS[1] .. ':attached')
