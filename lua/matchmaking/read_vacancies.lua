-- Some of the matches that want more players.
-- Key: the queue's bucket. Arguments: cursor. Result: the next cursor, which is 0 at the end; each room with its JSON.
-- flags: allow-oom

return redis.call('HSCAN', KEYS[1] .. ':vacancies', ARGV[1], 'COUNT', 50)
