-- Moves users' entries in the current period to their guilds. An entry with a label of the backend's stays as it is.
-- Key: the board. Result: nothing; or only `now`, if `current` is not the current period.
-- Publishes if the top has changed.
-- include: lib/clock, lib/guard, lib/request, lib/version, boards/lib/board, boards/lib/guild_ranking
-- flags: allow-oom

---@class Request
---@field current Period
---@field members {user: string, guild: string, stamp: integer}[] a guild of '' is none

-- Much longer than a node takes from reading a user's guild to posting their score.
local CHANGE_TTL_MS = '60000'

if not Board.is_current(Request.current) then
  return Reply.ok({ now = Clock.ms })
end
local period, top_changed = Request.current.id, false

---@param user string
---@param guild string
local function move(user, guild)
  local entry = Board.ranked_entry(period, user)
  if not entry or (entry.guild or '') == guild or entry.guild and not GuildRanking.is_id(entry.guild) then
    return
  elseif entry.guild then
    GuildRanking.remove(Board.keys(period), entry.guild, entry.stamp .. user)
  end
  if guild ~= '' then
    GuildRanking.add(Board.keys(period), guild, entry.score, entry.stamp .. user)
  end
  local record = cjson.encode({ entry.stamp, entry.name, guild, entry.follows or false })
  redis.call('HSET', Board.key(period, 'entries'), user, record)
  Board.note_score(period, user)
  top_changed = top_changed or entry.rank <= Board.WATCHED_RANKS
end

for _, member in ipairs(Request.members) do
  if member.stamp >= (GuildRanking.last_change(member.user) or 0) + 0 then
    local change = Clock.digits(member.stamp) .. ' ' .. member.guild
    redis.call('SET', GuildRanking.change_key(member.user), change, 'PX', CHANGE_TTL_MS)
    move(member.user, member.guild)
  end
end
if top_changed then
  Version.publish(KEYS[1], {})
end
return Reply.ok({})
