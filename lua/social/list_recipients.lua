-- The inboxes that may show a user's name or words. lua/social/lib/recipients.lua has the layout.
-- Key: the user's shard. Argument: user. Result: for each, the recipient, and a room that the user named or nil.
-- include: lib/guard
-- flags: allow-oom

local user = ARGV[1]
local recipients, seen = {}, {}
-- Version 0.1.0 kept no `sent-to`, but most items go to somebody on the other lists.
for _, list in ipairs({ 'sent-to', 'friends', 'outgoing', 'conversations', 'blocks' }) do
  for _, noted in ipairs(redis.call('ZRANGE', KEYS[1] .. ':' .. list .. ':' .. user, 0, -1)) do
    if not seen[noted] then
      local recipient, room = string.match(noted, '^(.-)\n(.*)$')
      recipients[#recipients + 1], seen[noted] = { recipient or noted, room or false }, true
    end
  end
end
return recipients
