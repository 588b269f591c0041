-- A leaderboard:
--   <board>:periods              ZSet: the periods that are kept, by when they began
--   <board>:unreported           ZSet: those whose final standings have yet to be sent
--   <board>:stamp                the latest stamp
--   <board>:as-of:<digest>       for a minute, the time of the rating that was last posted for a user
--   <board>:p:<id>:rank          ZSet: `<stamp><user>` -> score
--   <board>:p:<id>:entries       Hash: user -> [stamp, name, guild, follows]; name and guild may be empty;
--                                follows is true where the name is the user's own, and not one that the backend gave
-- A stamp is the time at which a score was reached. Redis orders equal scores by member, so the stamp breaks ties.
-- A publish on the board's channel says that its top may have changed.
-- guild_ranking.lua has the keys of guilds.
-- include: lib/changes, lib/clock, lib/request, boards/lib/guild_ranking

---@class Request
---@field descending boolean whether the highest score ranks first

---@alias Period {id: string, starts: integer, ends?: integer}

local Board = {
  STAMP_DIGITS = 16,
  WATCHED_RANKS = 100,
  name = string.match(KEYS[1], '{l:(.*)}'),
  periods = KEYS[1] .. ':periods',
  unreported = KEYS[1] .. ':unreported',
}

--- The start of the names of a period's keys.
---@param period string
---@return string
function Board.keys(period)
  return KEYS[1] .. ':p:' .. period
end

---@param period string
---@param name string
---@return string
function Board.key(period, name)
  return KEYS[1] .. ':p:' .. period .. ':' .. name
end

---@param period string
---@param guild string?
---@return string
function Board.ranking(period, guild)
  return Board.key(period, guild and 'guild:' .. guild or 'rank')
end

--- Only this slot's clock decides which period it is, so that none changes after it has been reported.
---@param period Period the one that the node takes to be current
---@return boolean
function Board.is_current(period)
  return period.starts <= Clock.ms and Clock.ms < (period.ends or math.huge)
end

---@param period string
function Board.note_period(period)
  Changes.note(KEYS[1], 'board_periods', Board.name, period)
end

---@param period string
---@param user string
function Board.note_score(period, user)
  Changes.note(KEYS[1], 'scores', Board.name, period, user)
end

---@param period Period
function Board.add_period(period)
  if redis.call('ZADD', Board.periods, period.starts, period.id) == 1 then
    redis.call('ZADD', Board.unreported, period.starts, period.id)
    Board.note_period(period.id)
  end
end

--- A period whose id the caller gave may be any text, and is refused if the board does not keep it.
---@param period string?
---@param is_named boolean?
---@return table?
function Board.refuse_unknown(period, is_named)
  if is_named and not redis.call('ZSCORE', Board.periods, period) then
    return Reply.refuse('not_found', 'period: this board keeps no such period', 'no_such_period')
  end
end

--- From 1.
---@param ranking string
---@param member string
---@return number?
function Board.rank(ranking, member)
  local index
  if Request.descending then
    index = redis.call('ZREVRANK', ranking, member)
  else
    index = redis.call('ZRANK', ranking, member)
  end
  return index and index + 1 or nil
end

--- Each member followed by its score, from one rank to another.
---@param ranking string
---@param first number
---@param last number
---@return string[]
function Board.range(ranking, first, last)
  if Request.descending then
    return redis.call('ZREVRANGE', ranking, first - 1, last - 1, 'WITHSCORES')
  end
  return redis.call('ZRANGE', ranking, first - 1, last - 1, 'WITHSCORES')
end

---@param member string
---@return string stamp
---@return string user
function Board.split(member)
  return member:sub(1, Board.STAMP_DIGITS), member:sub(Board.STAMP_DIGITS + 1)
end

--- Its score is text, because cjson keeps 14 digits.
---@param period string
---@param user string
---@param score string? where the caller has read it
---@return table?
function Board.entry(period, user, score)
  local record = redis.call('HGET', Board.key(period, 'entries'), user)
  if not record then
    return nil
  end
  local stamp, name, guild, follows = unpack(cjson.decode(record))
  score = score or redis.call('ZSCORE', Board.ranking(period), stamp .. user) or nil
  guild = guild ~= '' and guild or nil
  return { user = user, stamp = stamp, name = name, guild = guild, follows = follows, score = score }
end

--- The entry, with its rank on the whole board.
---@param period string
---@param user string
---@return table?
function Board.ranked_entry(period, user)
  local entry = Board.entry(period, user)
  if entry and entry.score then
    entry.rank = Board.rank(Board.ranking(period), entry.stamp .. user)
    return entry
  end
end

--- Takes the user off. True if watchers could see them.
---@param period string
---@param user string
---@return boolean
function Board.remove(period, user)
  local entry = Board.entry(period, user)
  if not entry then
    return false
  end
  local member = entry.stamp .. user
  local rank = Board.rank(Board.ranking(period), member)
  redis.call('HDEL', Board.key(period, 'entries'), user)
  redis.call('ZREM', Board.ranking(period), member)
  Board.note_score(period, user)
  if entry.guild then
    GuildRanking.remove(Board.keys(period), entry.guild, member)
  end
  return rank ~= nil and rank <= Board.WATCHED_RANKS
end

--- Up to `count` entries from a rank on. It removes any member of the ranking whose entry Redis has lost.
---@param period string
---@param ranking string
---@param first number
---@param count number
---@return table[]
function Board.rows(period, ranking, first, count)
  local found, rows = count > 0 and Board.range(ranking, first, first + count - 1) or {}, {}
  for index = 1, #found, 2 do
    local stamp, user = Board.split(found[index])
    local entry = Board.entry(period, user, found[index + 1])
    if entry and entry.stamp == stamp then
      entry.rank = first + #rows
      rows[#rows + 1] = entry
    else
      redis.call('ZREM', ranking, found[index])
    end
  end
  return rows
end
