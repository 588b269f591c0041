-- Refuses an invitation that add_item.lua would refuse, or that a banned user could not take up. It adds nothing.
-- Key: the invited user's shard.
-- include: lib/guard, lib/log, lib/nonce, lib/request, presence/lib/privacy, sanctions/lib/restrictions
-- include: social/lib/inbox, social/lib/inbox_items, social/lib/rules

---@class Request
---@field sender string
---@field adds_item boolean whether the inbox must have room

local shard, user, sender = KEYS[1], Request.user, Request.sender
if Restrictions.ban(shard, user) or not Privacy.allows(shard, user, sender, 'invitations') then
  return Reply.unwelcome()
end
local log = InboxItems.log(shard, user)
Log.drop_older(log, Rules.inbox_ttl_ms)
if Request.adds_item and not Nonce.recall() and not Inbox.has_room(log, sender) then
  return Inbox.refuse_as_full()
end
return Reply.ok({})
