-- A page of one of a user's lists of conversations, latest first.
-- Key: the user's shard. Arguments: user, list (conversations, news or whispered), below and above (scores), count.
-- Result: the other users, each with its score.
-- include: chat/lib/whisper_lists
-- flags: allow-oom

local user, list, below, above, count = unpack(ARGV)

local key = WhisperLists.key(KEYS[1], list, user)
return redis.call('ZRANGE', key, '(' .. below, '(' .. above, 'BYSCORE', 'REV', 'LIMIT', 0, count, 'WITHSCORES')
