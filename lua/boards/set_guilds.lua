-- Moves users' entries in the current period to their guilds. An entry with a label of the backend's stays as it is.
-- Key: the board's partition. Result: cursor; or only `now`, if `current` is not the current period.
-- Publishes if a top has changed.
-- include: lib/clock, lib/guard, lib/request, boards/lib/board, boards/lib/guild_ranking, boards/lib/user_entries
-- flags: allow-oom

---@class Request
---@field current Period
---@field members {user: string, guild: string, stamp: integer}[] a guild of '' is none; only one for a pattern

-- Much longer than a node takes from reading a user's guild to posting their score.
local CHANGE_TTL_MS = '60000'

if not Board.is_current(Request.current) then
  return Reply.ok({ now = Clock.ms })
end

---@param period string
---@param user string
---@param guild string
local function move(period, user, guild)
  local entry = Board.scored_entry(period, user)
  if entry and (entry.guild or '') ~= guild and (not entry.guild or GuildRanking.is_id(entry.guild)) then
    Board.update(period, entry, { guild = guild ~= '' and guild })
  end
end

local cursor
for _, member in ipairs(Request.members) do
  if member.stamp >= (GuildRanking.last_change(member.user) or 0) + 0 then
    local change = Clock.digits(member.stamp) .. ' ' .. member.guild
    redis.call('SET', GuildRanking.change_key(member.user), change, 'PX', CHANGE_TTL_MS)
    cursor = UserEntries.each(member.user, function(period)
      move(period, member.user, member.guild)
    end, Request.current.id)
  end
end
Board.publish()
return Reply.ok({ cursor = cursor })
