-- The rankings within guilds and between them. `keys` is `<board>:p:<id>`.
--   <keys>:guild:<label>  ZSet: as the board's own ranking, for the entries with that label
--   <keys>:guilds         ZSet: the labels that have one
--   <keys>:guild-sums     ZSet: a guild's id -> the sum of its members' scores
--   <keys>:guild-lowest   ZSet: a guild's id -> the lowest of them
--   <partition>:guild-of:<digest>  for a minute after a user's guild has changed, `<stamp> <guild>`
-- A label is a guild's id, or any text that the backend has given.

local GuildRanking = {}

--- See src/protocol/guild.rs.
---@param label string
---@return boolean
function GuildRanking.is_id(label)
  return #label == 22 and string.find(label, '^g_%x+$') ~= nil
end

---@param user string
---@return string
function GuildRanking.change_key(user)
  return KEYS[1] .. ':guild-of:' .. redis.sha1hex(user)
end

---@param user string
---@return string? stamp
---@return string? guild
function GuildRanking.last_change(user)
  return string.match(redis.call('GET', GuildRanking.change_key(user)) or '', '^(%d+) (.*)$')
end

--- Follows a change to a guild's ranking.
---@param keys string
---@param guild string
---@param added number
function GuildRanking.update_totals(keys, guild, added)
  local ranking, sums = keys .. ':guild:' .. guild, keys .. ':guild-sums'
  local lowest = redis.call('ZRANGE', ranking, 0, 0, 'WITHSCORES')[2]
  if not lowest then
    redis.call('ZREM', sums, guild)
    redis.call('ZREM', keys .. ':guild-lowest', guild)
    return
  end
  redis.call('ZADD', keys .. ':guild-lowest', lowest, guild)
  local sum = (redis.call('ZSCORE', sums, guild) or 0) + added
  -- So large a sum has been rounded, and the error would stay after it had shrunk again.
  if math.max(math.abs(sum), math.abs(sum - added)) >= 2 ^ 53 then
    local scores = redis.call('ZRANGE', ranking, 0, -1, 'WITHSCORES')
    sum = 0
    for index = 2, #scores, 2 do
      sum = sum + scores[index]
    end
  end
  redis.call('ZADD', sums, string.format('%.0f', sum), guild)
end

--- The member must not be there with another score.
---@param keys string
---@param label string
---@param score string
---@param member string
function GuildRanking.add(keys, label, score, member)
  redis.call('ZADD', keys .. ':guilds', 0, label)
  if redis.call('ZADD', keys .. ':guild:' .. label, score, member) == 1 and GuildRanking.is_id(label) then
    GuildRanking.update_totals(keys, label, score + 0)
  end
end

---@param keys string
---@param label string
---@param member string
function GuildRanking.remove(keys, label, member)
  local ranking = keys .. ':guild:' .. label
  local score = GuildRanking.is_id(label) and redis.call('ZSCORE', ranking, member)
  redis.call('ZREM', ranking, member)
  if score then
    GuildRanking.update_totals(keys, label, 0 - score)
  end
  if redis.call('EXISTS', ranking) == 0 then
    redis.call('ZREM', keys .. ':guilds', label)
  end
end
