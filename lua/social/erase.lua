-- Deletes a user's profile, lists and inbox.
-- lua/app/erase_number.lua announces the erasure.
-- Key: the user's shard. Argument: user.
-- include: lib/appearance, lib/guard, social/lib/inbox_items
-- flags: allow-oom

local user = ARGV[1]
local log = InboxItems.log(KEYS[1], user)
local keys = { log .. ':log', log .. ':head', log .. ':acked' }
local names = { 'profile', 'friends', 'incoming', 'outgoing', 'blocks', 'unblocked', 'whispered', 'sent-to' }
for _, name in ipairs(names) do
  keys[#keys + 1] = KEYS[1] .. ':' .. name .. ':' .. user
end
redis.call('UNLINK', unpack(keys))
for _, changed in ipairs({ 'relations', 'user_settings', 'users' }) do
  Changes.note(KEYS[1], changed, user)
end
redis.call('HDEL', Appearance.key(KEYS[1]), user)
