-- One step of finding a user's messages in the moderators' log. lib/rewrite declares `user` and `after`.
-- Key: the moderators' log. Result: messages; and after, for the next step, unless this was the last.
-- include: lib/guard, lib/request, lib/rewrite
-- flags: allow-oom

---@class Request
---@field needle string text that every entry with the user's id contains

local entries, more = Rewrite.read(KEYS[1] .. ':log', Request.after)
local messages = {}
for _, entry in ipairs(entries) do
  local body = entry[2][4]
  local message = string.find(body, Request.needle, 1, true) and cjson.decode(body).message
  if message and message.from.id == Request.user then
    messages[#messages + 1] = message
  end
end
return Reply.ok({ messages = Reply.list(messages), after = more and entries[#entries][1] or nil })
