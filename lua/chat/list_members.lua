-- A page of a channel's members.
-- Key: the channel's log.
-- Arguments: after (a user, or ''), count, whole_up_to (a channel this small is given whole), dead_owners (JSON).
-- Result: how many there are; each one's id and name; and the leases' owners, which may have died. Nil while
--   a dead node's members are still being removed.
-- include: chat/lib/members
-- flags: allow-oom

local log, after, count, whole_up_to, dead_owners = KEYS[1], unpack(ARGV)
local leases, is_dead, owners = Members.leases(log), {}, {}
for _, owner in ipairs(cjson.decode(dead_owners)) do
  is_dead[owner] = true
end
for holder in pairs(leases) do
  local owner = string.match(holder, '^(.*)%.')
  if owner and is_dead[owner] or redis.call('EXISTS', log .. ':members', log .. ':held:' .. holder) < 2 then
    Members.revoke(log, leases, holder)
  else
    owners[#owners + 1] = owner
  end
end
if not Members.remove_expired(log, leases) then
  return false
end

local total = redis.call('ZCARD', log .. ':members')
if total <= whole_up_to + 0 then
  after, count = '', whole_up_to
end
local page = redis.call('ZRANGEBYLEX', log .. ':members', '(' .. after, '+', 'LIMIT', 0, count)
local names, all_held = Members.names(log, leases, page)
if not all_held then
  -- Redis has lost the key that had some members' names. Their node will report them again.
  return false
end
for index, user in ipairs(page) do
  page[index] = { user, names[user] }
end
return { total, page, owners }
