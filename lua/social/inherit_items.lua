-- Copies a guest's inbox to their account's. The nonce records the last item that has been copied.
-- Invitations are left out, because they admit only the guest. So are friend requests, which the account gets anew.
-- Key: the account's shard. Publishes the items on the inbox's channel.
-- include: lib/guard, lib/nonce, lib/request, social/lib/inbox, social/lib/inbox_items, social/lib/rules

---@class Request
---@field items {seq: integer, body: string}[]

local friends, copied = KEYS[1] .. ':friends:' .. Request.user, tonumber(Nonce.recall()) or 0
for _, item in ipairs(Request.items) do
  if item.seq > copied then
    local sent = InboxItems.of_player(item.body)
    if not sent or sent.type == 'friend.accepted' and redis.call('ZSCORE', friends, sent.from.id) then
      Inbox.add(Request.user, item.body, sent and sent.from.id)
    end
    copied = item.seq
  end
end
Nonce.record(tostring(copied))
return Reply.ok({})
