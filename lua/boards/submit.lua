-- Stores scores in the current period.
-- Key: the board. Result: entry (the first user's) and skipped (users); or only `now`, if `current` is not the current
--   period. Publishes if the top has changed.
-- include: lib/clock, lib/guard, lib/lasting_nonce, lib/nonce, lib/request, lib/version, boards/lib/board
-- include: boards/lib/guild_ranking

---@class NewScore
---@field user string
---@field score integer
---@field name string
---@field follows boolean
---@field guild? string '' is none
---@field own_guild? string the id of the user's guild, or ''; left out where `guild` is given or guilds are off
---@field as_of? integer for a rating, when it took this value

---@class Request
---@field current Period
---@field scores NewScore[]
---@field keep 'best'|'latest'|'sum'
---@field max_entries integer
---@field on_overflow 'refuse'|'refuse_at_half'|'check_only'|'skip' see `OnOverflow` in the feature's scripts.rs

local MAX_EXACT = 9007199254740991
-- Stamps count down from here on a board that is read backwards.
local LAST_STAMP = 9000000000000000
-- Much longer than a node takes from reading a rating to posting it.
local AS_OF_TTL_MS = '60000'

-- As lib/backlog_limit, except for a rating: its match's result has been taken, and the players wait for it.
if Guard.is_full and not Request.scores[1].as_of then
  return redis.error_reply('BACKLOG too many changes wait for the database')
elseif not Board.is_current(Request.current) then
  return Reply.ok({ now = Clock.ms })
end
local period, ranking, skipped = Request.current.id, Board.ranking(Request.current.id), {}

local function answer()
  return Reply.ok({ entry = Board.ranked_entry(period, Request.scores[1].user), skipped = Reply.list(skipped) })
end

if Nonce.recall() then
  return answer()
end

---@param old number?
---@param new number
---@return number
local function kept(old, new)
  if not old or Request.keep == 'latest' then
    return new
  elseif Request.keep == 'sum' then
    return old + new
  end
  return Request.descending and math.max(old, new) or math.min(old, new)
end

--- False for a rating from an earlier period, and for one that a newer value has overtaken on its way here.
---@param given NewScore
---@return boolean
local function takes(given)
  if not given.as_of then
    return true
  end
  local key = KEYS[1] .. ':as-of:' .. redis.sha1hex(given.user)
  if given.as_of < math.max(Request.current.starts, tonumber(redis.call('GET', key)) or 0) then
    return false
  end
  redis.call('SET', key, Clock.digits(given.as_of), 'PX', AS_OF_TTL_MS)
  return true
end

local changes = {}
local most = Request.keep == 'sum' and Request.on_overflow == 'refuse_at_half' and MAX_EXACT / 2 or MAX_EXACT
for _, given in ipairs(Request.scores) do
  local old = Board.entry(period, given.user) or {}
  local score = kept(tonumber(old.score), given.score)
  if math.abs(score) <= most then
    changes[#changes + 1] = { given = given, old = old, score = score }
  elseif Request.on_overflow == 'skip' then
    skipped[#skipped + 1] = given.user
  else
    local message = 'score: the sum of ' .. given.user .. ' would be too large to rank exactly'
    return Reply.refuse('conflict', message, 'sum_too_large')
  end
end
if Request.on_overflow == 'check_only' then
  return answer()
end

local time = math.max(Clock.us, tonumber(redis.call('GET', KEYS[1] .. ':stamp')) or 0)

---@return string
local function next_stamp()
  time = time + 1
  return string.format('%016d', Request.descending and LAST_STAMP - time or time)
end

--- A label of the backend's stays until the backend gives another.
---@param given NewScore
---@param old table
---@return string
local function guild_of(given, old)
  if not given.own_guild or old.guild and not GuildRanking.is_id(old.guild) then
    return given.guild or old.guild or ''
  end
  -- The user may have been kicked since the node read their guild.
  return select(2, GuildRanking.last_change(given.user)) or given.own_guild
end

--- True if watchers could see the change.
---@param given table
---@param old table
---@param score number
---@return boolean
local function put(given, old, score)
  local stamp = tonumber(old.score) == score and old.stamp or next_stamp()
  local name, guild = given.name ~= '' and given.name or old.name or '', guild_of(given, old)
  if stamp == old.stamp and name == old.name and guild == (old.guild or '') then
    return false
  end
  local follows = given.name ~= '' and given.follows or given.name == '' and old.follows or false
  local member, was_seen = stamp .. given.user, Board.remove(period, given.user)
  redis.call('HSET', Board.key(period, 'entries'), given.user, cjson.encode({ stamp, name, guild, follows }))
  redis.call('ZADD', ranking, Clock.digits(score), member)
  if not old.stamp then
    -- Removing an earlier entry has noted it otherwise.
    Board.note_score(period, given.user)
  end
  if guild ~= '' then
    GuildRanking.add(Board.keys(period), guild, Clock.digits(score), member)
  end
  return was_seen or Board.rank(ranking, member) <= Board.WATCHED_RANKS
end

--- True if watchers could see the entry that was dropped.
---@return boolean
local function drop_last_if_full()
  local count = redis.call('ZCARD', ranking)
  if count <= Request.max_entries then
    return false
  end
  local member = Board.range(ranking, count, count)[1]
  local was_seen = Board.remove(period, (select(2, Board.split(member))))
  redis.call('ZREM', ranking, member)
  return was_seen
end

if redis.call('EXISTS', Board.key(period, 'entries')) == 0 then
  -- If the entries were lost, their users would otherwise be ranked twice.
  redis.call('UNLINK', ranking)
end
Board.add_period(Request.current)
local top_changed = false
for _, change in ipairs(changes) do
  if takes(change.given) then
    top_changed = put(change.given, change.old, change.score) or top_changed
    top_changed = drop_last_if_full() or top_changed
  end
end
redis.call('SET', KEYS[1] .. ':stamp', Clock.digits(time))
Nonce.record('')
if Request.keep ~= 'best' then
  Nonce.make_lasting()
end
if top_changed then
  Version.publish(KEYS[1], {})
end
return answer()
