-- Notes that data of a guest is about to be stored outside their shard.
-- Key: the guest's shard. Argument: guest.
-- include: lib/guard, lib/guest_data
-- flags: allow-oom

local guest = ARGV[1]

GuestData.mark_owner(KEYS[1], guest)
