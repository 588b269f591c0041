-- The tables `boards`, `board_periods` and `scores`. lua/boards/lib/board.lua has the layout in Redis.
-- include: lib/clock, lib/tables, boards/lib/guild_ranking, boards/lib/pattern, boards/lib/period_deletion

local ENTRIES_PER_LIST = 300

-- best, which is `highest` or `lowest`.
Tables.boards = {
  read = function(register, board)
    local best = redis.call('HGET', register .. ':boards', board)
    return best and { { best } } or nil
  end,

  -- A board never leaves the register.
  remove = function() end,

  add = function(register, rows)
    for _, row in ipairs(rows) do
      redis.call('HSET', register .. ':boards', row[1], row[2])
    end
  end,

  list = function(register, suffix, found)
    for _, board in ipairs(suffix == 'boards' and redis.call('HKEYS', register .. ':boards') or {}) do
      found(board)
    end
  end,
}

-- starts_at, is_reported. A period that Redis has dropped keeps a row without a start.
Tables.board_periods = {
  read = function(board, _, period)
    local starts = tonumber(redis.call('ZSCORE', board .. ':periods', period))
    return { { starts or false, redis.call('ZSCORE', board .. ':unreported', period) and 0 or 1 } }
  end,

  -- The scores are records of their own, so they stay unless `add` finds the period dropped.
  remove = function(board, _, period)
    redis.call('ZREM', board .. ':periods', period)
    redis.call('ZREM', board .. ':unreported', period)
  end,

  add = function(board, rows)
    for _, row in ipairs(rows) do
      local period, starts_at, is_reported = row[2], row[3], row[4]
      if not starts_at then
        repeat
        until PeriodDeletion.step(board, period)
      else
        redis.call('ZADD', board .. ':periods', starts_at, period)
        if is_reported == '0' then
          redis.call('ZADD', board .. ':unreported', starts_at, period)
        end
      end
    end
  end,

  list = function(board, suffix, found)
    local name = suffix == 'periods' and string.match(board, '{l:(.*)}')
    for _, period in ipairs(name and redis.call('ZRANGE', board .. ':periods', 0, -1) or {}) do
      found(name, period)
    end
  end,
}

--- Stores the scores of one period of one board.
---@param partition string
---@param rows any[][]
---@param first integer
---@param last integer
local function add_scores(partition, rows, first, last)
  local board, period, entries, ranks = rows[first][1], rows[first][2], {}, {}
  local keys = Pattern.prefix(partition, board) .. ':p:' .. period
  for index = first, last do
    local _, _, user, score, stamp, name, guild, follows, is_hidden = unpack(rows[index])
    stamp = #stamp < 16 and string.rep('0', 16 - #stamp) .. stamp or stamp
    local record = { stamp, name or '', guild or '', follows == '1' }
    if is_hidden == '1' then
      record[5] = score
    else
      ranks[#ranks + 1], ranks[#ranks + 2] = score, stamp .. user
      if guild then
        GuildRanking.add(keys, guild, score, stamp .. user)
      end
    end
    entries[#entries + 1], entries[#entries + 2] = user, cjson.encode(record)
    Pattern.add(partition, board, period, user)
  end
  redis.call('HSET', keys .. ':entries', unpack(entries))
  if ranks[1] then
    redis.call('ZADD', keys .. ':rank', unpack(ranks))
  end
end

-- score, tie_break (the stamp), name, guild, is_own_name, is_hidden.
Tables.scores = {
  read = function(partition, board, period, user)
    local keys = Pattern.prefix(partition, board) .. ':p:' .. period
    local entry = redis.call('HGET', keys .. ':entries', user)
    if not entry then
      return {}
    end
    local stamp, name, guild, follows, hidden_score = unpack(cjson.decode(entry))
    local score = hidden_score or redis.call('ZSCORE', keys .. ':rank', stamp .. user)
    name, guild = name ~= '' and name, guild ~= '' and guild
    local is_own_name, is_hidden = follows and 1 or 0, hidden_score and 1 or false
    return { score and { Clock.digits(score + 0), stamp, name, guild, is_own_name, is_hidden } or nil }
  end,

  remove = function(partition, board, period, user)
    local keys = Pattern.prefix(partition, board) .. ':p:' .. period
    local entry = redis.call('HGET', keys .. ':entries', user)
    if not entry then
      return
    end
    local stamp, _, guild = unpack(cjson.decode(entry))
    redis.call('HDEL', keys .. ':entries', user)
    redis.call('ZREM', keys .. ':rank', stamp .. user)
    if guild ~= '' then
      GuildRanking.remove(keys, guild, stamp .. user)
    end
    Pattern.remove(partition, board, period, user)
  end,

  add = function(partition, rows)
    local first = 1
    for index, row in ipairs(rows) do
      local board, period, following = row[1], row[2], rows[index + 1]
      if not following or following[1] ~= board or following[2] ~= period then
        if redis.call('ZSCORE', partition .. ':periods', period) then
          add_scores(partition, rows, first, index)
        end
        first = index + 1
      end
    end
  end,

  list = function(partition, suffix, found, cursor)
    local of_pattern, rest = string.match(suffix, '^%((.-)%):(.*)$')
    local name, period = string.match(partition, '{l:(.*)}'), string.match(rest or suffix, '^p:(.*):entries$')
    -- A guild's ranking has such a name too, if the guild is called `entries`.
    if name and period and not string.find(period, ':guild', 1, true) then
      local page = redis.call('HSCAN', partition .. ':' .. suffix, cursor, 'COUNT', ENTRIES_PER_LIST)
      for index = 1, #page[2], 2 do
        found(of_pattern or name, period, page[2][index])
      end
      return page[1]
    end
  end,
}
