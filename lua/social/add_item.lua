-- Puts an item in an inbox: the backend's notice, or a player's invitation.
-- Key: the user's shard. Result: cursor.
-- Publishes the item on the inbox's channel.
-- include: lib/guard, lib/nonce, lib/request, offline/lib/missed, presence/lib/privacy, social/lib/inbox
-- include: social/lib/rules

---@class Request
---@field body string the item, as JSON
---@field sender? string absent for the backend

local earlier = Nonce.recall()
if earlier then
  return Reply.ok({ cursor = earlier })
elseif Request.sender and not Privacy.allows(KEYS[1], Request.user, Request.sender, 'invitations') then
  return Reply.unwelcome()
end
local cursor = Inbox.add(Request.user, Request.body, Request.sender)
if not cursor then
  return Inbox.refuse_as_full()
elseif Request.sender then
  Missed.note(KEYS[1], Request.user, 'invitation', Request.sender, Rules.offline_window_ms)
end
Nonce.record(cursor)
return Reply.ok({ cursor = cursor })
