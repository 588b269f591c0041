-- <shard>:profile:<id> is a Hash without a TTL: the user's `name`, `status` and `text`, and their privacy settings.
-- include: lib/appearance, lib/changes, lib/guest_data, lib/user_name

local Profile = {}

--- Gives the user a profile, so that others still see their name after their record has expired.
--- Call it after a change to the profile or the blocks, because it also copies the user's appearance.
---@param shard string
---@param user string
---@param name string? by default, the stored one
function Profile.keep_name(shard, user, name)
  redis.call('HSET', shard .. ':profile:' .. user, 'name', name or UserName.of(shard, user))
  Changes.note(shard, 'user_settings', user)
  Appearance.write(shard, user)
  GuestData.schedule_review(shard, user)
end
