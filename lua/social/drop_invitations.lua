-- Takes the invitations to a room, a party or a guild, which have been used or have ended, out of a user's inbox.
-- Key: the user's shard. Arguments: user, group. Publishes to the inbox, if it had any.
-- include: social/lib/inbox_items
-- flags: allow-oom

local user, group = unpack(ARGV)
InboxItems.remove_invitations(KEYS[1], user, group)
