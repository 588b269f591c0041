-- Frees a user's number, and clears their card and their active days, which are stored by that number.
-- One script does all three, or a write in between would leave bits for the next user who gets the number.
-- Key: the user's shard.
-- Publishes that the user has changed.
-- include: lib/guard, lib/request, lib/shard, activity/lib/days, cards/lib/card, cards/lib/user_number
-- flags: allow-oom

---@class Request
---@field user string

local shard, user = KEYS[1], Request.user
local number = UserNumber.find(shard, user)
if number then
  Card.clear(shard, number)
  Days.clear(shard, number)
  UserNumber.remove(shard, user, number)
end
Changes.note(shard, 'cards', user)
Shard.announce_user(shard, user)
return Reply.ok({})
