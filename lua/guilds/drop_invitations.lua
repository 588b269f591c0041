-- Takes a guild's invitations, which have been used or have ended, out of a user's inbox.
-- Key: the user's shard. Arguments: user, guild. Publishes to the inbox, if it had any.
-- include: social/lib/inbox_items
-- flags: allow-oom

local user, guild = unpack(ARGV)
InboxItems.remove_invitations(KEYS[1], user, guild)
