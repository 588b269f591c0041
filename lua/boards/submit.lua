-- Stores scores in the current period.
-- Key: the board's partition. Result: entry (the first user's) and skipped (users); or only `now`, if `current` is not
--   the current period. Publishes if the top has changed.
-- include: lib/clock, lib/each_request, lib/guard, lib/lasting_nonce, lib/nonce, lib/request, boards/lib/bans
-- include: boards/lib/board, boards/lib/guild_ranking, boards/lib/pattern

---@class NewScore
---@field user string
---@field score integer
---@field name string
---@field follows boolean
---@field guild? string '' is none
---@field own_guild? string the id of the user's guild, or ''; left out where `guild` is given or guilds are off
---@field as_of? integer for a rating, when it took this value
---@field ban? BanReading

---@class Request
---@field current Period
---@field scores NewScore[]
---@field keep 'best'|'latest'|'sum'
---@field max_entries integer
---@field on_overflow 'refuse'|'refuse_at_half'|'check_only'|'skip' see `OnOverflow` in the feature's scripts.rs
---@field limits? {boards: integer, per_player: integer} for a player's own score on one of a pattern's boards

local MAX_EXACT = 9007199254740991
-- Stamps count down from here on a board that is read backwards.
local LAST_STAMP = 9000000000000000
-- Much longer than a node takes from reading a rating to posting it.
local AS_OF_TTL_MS = '60000'

-- The latest stamp, once a request has needed it.
local time

---@param skipped string[]
---@return table
local function answer(skipped)
  local entry = Board.ranked_entry(Request.current.id, Request.scores[1].user)
  return Reply.ok({ entry = entry and entry.rank and entry, skipped = Reply.list(skipped) })
end

--- The limit that keeps a player from getting a first entry on this board, if any does.
---@param user string
---@param limits {boards: integer, per_player: integer}
---@return string?
local function limit_reached(user, limits)
  local period = Request.current.id
  local boards, users = Pattern.key(KEYS[1], period, 'boards'), Pattern.key(KEYS[1], period, 'users')
  if redis.call('HEXISTS', Board.key(period, 'entries'), user) == 1 then
    return nil
  elseif redis.call('ZLEXCOUNT', users, Pattern.range_of(user)) >= limits.per_player then
    return 'you are on as many boards as boards.' .. Board.table_name .. '.max_boards_per_player allows'
  elseif not redis.call('ZSCORE', boards, Board.name) and redis.call('ZCARD', boards) >= limits.boards then
    return 'there are as many boards as boards.' .. Board.table_name .. '.max_boards allows'
  end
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

---@param given table
---@param old table
---@param score number
local function put(given, old, score)
  local stamp = tonumber(old.score) == score and old.stamp or next_stamp()
  local name, guild = given.name ~= '' and given.name or old.name or '', guild_of(given, old)
  local is_hidden = Bans.latest(given.user, given.ban).is_banned or nil
  if stamp == old.stamp and name == old.name and guild == (old.guild or '') and is_hidden == old.is_hidden then
    return
  end
  Board.put(Request.current.id, {
    user = given.user,
    score = score,
    stamp = stamp,
    name = name,
    guild = guild ~= '' and guild or nil,
    follows = given.name ~= '' and given.follows or given.name == '' and old.follows,
    is_hidden = is_hidden,
  }, old.stamp and old)
end

local function drop_last_if_full()
  local period, ranking = Request.current.id, Board.ranking(Request.current.id)
  local count = redis.call('ZCARD', ranking)
  if count > Request.max_entries then
    local member = Board.range(ranking, count, count)[1]
    Board.remove(period, (select(2, Board.split(member))))
    redis.call('ZREM', ranking, member)
  end
end

---@param changes {given: NewScore, old: table, score: number}[]
local function store(changes)
  local period = Request.current.id
  time = time or math.max(Clock.us, tonumber(redis.call('GET', KEYS[1] .. ':stamp')) or 0)
  if redis.call('EXISTS', Board.key(period, 'entries')) == 0 then
    -- If the entries were lost, their users would otherwise be ranked twice.
    redis.call('UNLINK', Board.ranking(period))
  end
  Board.add_period(Request.current)
  for _, change in ipairs(changes) do
    if takes(change.given) then
      put(change.given, change.old, change.score)
      drop_last_if_full()
    end
  end
  Nonce.record('')
  if Request.keep ~= 'best' then
    Nonce.make_lasting()
  end
end

---@return table
local function submit()
  Board.select(Request.board or Board.table_name)
  -- As lib/backlog_limit, except for a rating: its match's result has been taken, and the players wait for it.
  if Guard.is_full and not Request.scores[1].as_of then
    return Reply.refuse('unavailable', 'too many changes wait for the database; retry later')
  elseif not Board.is_current(Request.current) then
    return Reply.ok({ now = Clock.ms })
  elseif Nonce.recall() then
    return answer({})
  end
  local limit = Request.limits and limit_reached(Request.scores[1].user, Request.limits)
  if limit then
    return Reply.refuse('conflict', 'board: ' .. limit, 'too_many_boards')
  end

  local changes, skipped = {}, {}
  local most = Request.keep == 'sum' and Request.on_overflow == 'refuse_at_half' and MAX_EXACT / 2 or MAX_EXACT
  for _, given in ipairs(Request.scores) do
    local old = Board.entry(Request.current.id, given.user) or {}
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
  if Request.on_overflow ~= 'check_only' then
    store(changes)
  end
  return answer(skipped)
end

local replies = Requests.each(submit)
if time then
  redis.call('SET', KEYS[1] .. ':stamp', Clock.digits(time))
end
Board.publish()
return replies
