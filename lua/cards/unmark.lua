-- Removes the mark which says that an account has its guest's card.
-- Key: the account's shard. Arguments: user, guest.
-- include: lib/changes, lib/guard, cards/lib/link_mark
-- flags: allow-oom

local shard, user, guest = KEYS[1], unpack(ARGV)

if redis.call('GET', LinkMark.key(shard, user)) == guest then
  redis.call('DEL', LinkMark.key(shard, user))
  Changes.note(shard, 'cards', user)
end
