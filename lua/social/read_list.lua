-- One of a user's lists, without expired requests. Each list has a cap, so it is read whole.
-- Key: the user's shard. Arguments: user; list (friends, blocks, incoming or outgoing).
-- Result: each listed user, followed by their time.
-- include: lib/clock, lib/guard
-- flags: allow-oom

local user, list = unpack(ARGV)
local is_requests = list == 'incoming' or list == 'outgoing'
local from = is_requests and '(' .. Clock.digits(Clock.ms) or '-inf'
return redis.call('ZRANGEBYSCORE', KEYS[1] .. ':' .. list .. ':' .. user, from, '+inf', 'WITHSCORES')
