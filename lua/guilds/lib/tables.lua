-- The table `guild_members`: guild_id, role, muted_until, joined_at.
-- include: lib/guild_membership, lib/tables, lib/user_keys

Tables.guild_members = {
  -- Transactions write this table, and Redis has only a copy. A change is still noted, so that a Redis which has
  -- lost it is loaded again.
  read = function() end,

  remove = function(shard, user)
    redis.call('DEL', Membership.key(shard, user))
  end,

  add = function(shard, rows)
    for _, row in ipairs(rows) do
      redis.call('SET', Membership.key(shard, row[1]), row[2] .. ' ' .. row[3] .. ' ' .. (row[4] or '0'))
    end
  end,

  list = UserKeys.lister({ guild = true }),
}
