-- Reads what a node caches for each connected user: the `Restrictions` of src/session/restrictions.rs.
-- include: lib/clock, lib/guild_membership, lib/linked_guest, sanctions/lib/restrictions

local UserRestrictions = {}

--- Nil for a user who has none of them. Most users have none, and cost one command.
---@param shard string
---@param user string
---@return table?
function UserRestrictions.read(shard, user)
  local profile, sanctions = shard .. ':profile:' .. user, Restrictions.key(shard, user)
  local changed_conversations, incoming = shard .. ':news:' .. user, shard .. ':incoming:' .. user
  local link, membership = LinkedGuest.key(shard, user), Membership.key(shard, user)
  if redis.call('EXISTS', profile, sanctions, changed_conversations, incoming, link, membership) == 0 then
    return nil
  end
  local settings, names = {}, { 'status', 'text', 'whispers', 'invitations', 'requests', 'presence' }
  for index, value in ipairs(redis.call('HMGET', profile, unpack(names))) do
    settings[names[index]] = value or nil
  end
  local restrictions, mutes, fields = {}, {}, redis.call('HGETALL', sanctions)
  for index = 1, #fields, 2 do
    local own = Restrictions.own(fields[index + 1])
    if fields[index] == 'ban' then
      restrictions.ban = own
    elseif own then
      mutes[#mutes + 1] = own
    end
  end
  local guild, role, muted_until = Membership.read(shard, user)
  restrictions.guild = guild and { guild = guild, role = role }
  if guild and muted_until + 0 > Clock.ms then
    mutes[#mutes + 1] = { channel = 'guild:' .. guild, ['until'] = muted_until + 0 }
  end
  restrictions.mutes = mutes[1] and mutes
  local blocks = redis.call('ZRANGE', shard .. ':blocks:' .. user, 0, -1)
  restrictions.blocks = blocks[1] and blocks
  restrictions.profile = settings
  restrictions.unlisted = settings.status == 'invisible' or (settings.presence or 'everyone') ~= 'everyone'
  restrictions.is_linked = LinkedGuest.is(shard, user) or nil
  restrictions.has_friends = redis.call('EXISTS', shard .. ':friends:' .. user) == 1
  restrictions.friends_version = redis.call('HGET', shard .. ':user:' .. user, 'ties') or nil
  restrictions.conversations_version = tonumber(redis.call('ZRANGE', changed_conversations, -1, -1, 'WITHSCORES')[2])
  return restrictions
end
