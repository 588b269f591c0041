-- A leaderboard. Each table of the settings has a partition, and `<board>` is that too, except in a pattern.
--   <partition>:periods          ZSet: the periods that are kept, by when they began
--   <partition>:unreported       ZSet: those whose final standings have yet to be sent
--   <partition>:stamp            the latest stamp
--   <partition>:as-of:<digest>   for a minute, the time of the rating that was last posted for a user
--   <board>:p:<id>:rank          ZSet: `<stamp><user>` -> score
--   <board>:p:<id>:entries       Hash: user -> [stamp, name, guild, follows]; name and guild may be empty;
--                                follows is true where the name is the user's own, and not one that the backend gave.
--                                A banned user's entry is hidden: it is in no ranking, and has the score as a 5th item.
-- A stamp is the time at which a score was reached. Redis orders equal scores by member, so the stamp breaks ties.
-- A publish on the board's channel says that its top may have changed.
-- guild_ranking.lua has the keys of guilds, and pattern.lua those of a pattern.
-- include: lib/changes, lib/clock, lib/request, lib/version, boards/lib/guild_ranking, boards/lib/pattern

---@class Request
---@field descending boolean whether the highest score ranks first
---@field shares_ranks boolean whether equal scores have one rank
---@field board? string one of a pattern's boards

---@alias Period {id: string, starts: integer, ends?: integer}

local Board = {
  STAMP_DIGITS = 16,
  WATCHED_POSITIONS = 100,
  -- The name of the board, or of its pattern.
  table_name = string.match(KEYS[1], '{l:(.*)}'),
  periods = KEYS[1] .. ':periods',
  unreported = KEYS[1] .. ':unreported',
  -- The prefixes of the boards whose tops this call has changed.
  changed_tops = {},
}

--- Sets the board that the other functions work on.
---@param name string
function Board.select(name)
  Board.name, Board.prefix = name, Pattern.prefix(KEYS[1], name)
end
Board.select(Request.board or Board.table_name)

--- The start of the names of a period's keys.
---@param period string
---@return string
function Board.keys(period)
  return Board.prefix .. ':p:' .. period
end

---@param period string
---@param name string
---@return string
function Board.key(period, name)
  return Board.prefix .. ':p:' .. period .. ':' .. name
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
  Changes.note(KEYS[1], 'board_periods', Board.table_name, period)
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

--- A member's place in the list, from 1. Equal scores have different positions.
---@param ranking string
---@param member string
---@return number?
function Board.position(ranking, member)
  local index
  if Request.descending then
    index = redis.call('ZREVRANK', ranking, member)
  else
    index = redis.call('ZRANK', ranking, member)
  end
  return index and index + 1 or nil
end

---@param ranking string
---@param score string
---@return number
function Board.count_better(ranking, score)
  if Request.descending then
    return redis.call('ZCOUNT', ranking, '(' .. score, '+inf')
  end
  return redis.call('ZCOUNT', ranking, '-inf', '(' .. score)
end

--- Gives a row its rank. Where ranks are shared it gets its position too, by which clients order equal scores.
---@param row table
---@param ranking string
---@param position number
---@param above table? the row just before it, which saves a count
function Board.set_rank(row, ranking, position, above)
  if not Request.shares_ranks then
    row.rank = position
  elseif above then
    row.rank, row.position = above.score == row.score and above.rank or position, position
  else
    row.rank, row.position = Board.count_better(ranking, row.score) + 1, position
  end
end

--- Each member followed by its score, from one position to another.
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
  local stamp, name, guild, follows, hidden_score = unpack(cjson.decode(record))
  return {
    user = user,
    stamp = stamp,
    name = name,
    guild = guild ~= '' and guild or nil,
    follows = follows,
    score = hidden_score or score or redis.call('ZSCORE', Board.ranking(period), stamp .. user) or nil,
    is_hidden = hidden_score and true,
  }
end

--- The entry, unless Redis has lost its score.
---@param period string
---@param user string
---@return table?
function Board.scored_entry(period, user)
  local entry = Board.entry(period, user)
  return entry and entry.score and entry or nil
end

--- The entry, with its rank on the whole board unless it is hidden.
---@param period string
---@param user string
---@return table?
function Board.ranked_entry(period, user)
  local entry, ranking = Board.scored_entry(period, user), Board.ranking(period)
  local position = entry and Board.position(ranking, entry.stamp .. user)
  if entry and position then
    Board.set_rank(entry, ranking, position)
  end
  return entry
end

--- Has `Board.publish` tell the watchers, if they can see this member.
---@param period string
---@param member string
function Board.note_if_watched(period, member)
  if not Board.changed_tops[Board.prefix] then
    local position = Board.position(Board.ranking(period), member)
    Board.changed_tops[Board.prefix] = position and position <= Board.WATCHED_POSITIONS or nil
  end
end

--- Call it last in a script that may have changed an entry.
function Board.publish()
  for prefix in pairs(Board.changed_tops) do
    Version.publish(prefix, {})
  end
end

---@param period string
---@param entry table
function Board.unrank(period, entry)
  local member = entry.stamp .. entry.user
  Board.note_if_watched(period, member)
  redis.call('ZREM', Board.ranking(period), member)
  if entry.guild then
    GuildRanking.remove(Board.keys(period), entry.guild, member)
  end
end

--- Stores an entry.
---@param period string
---@param entry table
---@param old table? the one that its user has so far
function Board.put(period, entry, old)
  if old then
    Board.unrank(period, old)
  end
  Pattern.add(KEYS[1], Board.name, period, entry.user)
  local member, score = entry.stamp .. entry.user, Clock.digits(entry.score + 0)
  local record = { entry.stamp, entry.name, entry.guild or '', entry.follows or false }
  if entry.is_hidden then
    record[5] = score
  else
    redis.call('ZADD', Board.ranking(period), score, member)
    if entry.guild then
      GuildRanking.add(Board.keys(period), entry.guild, score, member)
    end
    Board.note_if_watched(period, member)
  end
  redis.call('HSET', Board.key(period, 'entries'), entry.user, cjson.encode(record))
  Board.note_score(period, entry.user)
end

--- Stores an entry again with some other values. A guild of false is none.
---@param period string
---@param old table
---@param changes table
function Board.update(period, old, changes)
  Board.put(period, setmetatable(changes, { __index = old }), old)
end

--- Takes the user off.
---@param period string
---@param user string
function Board.remove(period, user)
  local entry = Board.entry(period, user, '')
  if entry then
    Board.unrank(period, entry)
    redis.call('HDEL', Board.key(period, 'entries'), user)
    Board.note_score(period, user)
  end
  Pattern.remove(KEYS[1], Board.name, period, user)
end

--- Up to `count` entries from a position on. It removes any member of the ranking whose entry Redis has lost.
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
    if entry and entry.stamp == stamp and not entry.is_hidden then
      Board.set_rank(entry, ranking, first + #rows, rows[#rows])
      rows[#rows + 1] = entry
    else
      redis.call('ZREM', ranking, found[index])
    end
  end
  return rows
end
