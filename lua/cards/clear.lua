-- Makes a user's card that of a new user.
-- Key: the user's shard.
-- include: lib/changes, lib/guard, lib/nonce, lib/request, cards/lib/card, cards/lib/user_number
-- flags: allow-oom

---@class Request
---@field user string

local number = UserNumber.find(KEYS[1], Request.user)
if number and not Nonce.recall() then
  Card.clear(KEYS[1], number)
  Changes.note(KEYS[1], 'cards', Request.user)
end
Nonce.record('')
return Reply.ok({})
