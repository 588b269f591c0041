-- Gives an account its guest's entry in every period that is kept. The entry keeps its stamp, and so its rank.
-- Key: the board. Result: nothing. Publishes if the top has changed.
-- include: lib/clock, lib/guard, lib/request, lib/version, boards/lib/board, boards/lib/guild_ranking
-- flags: allow-oom

---@class Request
---@field guest string
---@field user string
---@field name string
---@field keep table<string, 'best'|'latest'|'sum'> by board

local MAX_EXACT = 9007199254740991

local user = Request.user

--- The account has an entry too only if a score came during the link. The board's own rule joins the two.
---@param guests table
---@param own table?
---@return table
local function joined(guests, own)
  if not own then
    return guests
  end
  local keep, score, own_score = Request.keep[Board.name] or 'best', guests.score + 0, own.score + 0
  if keep == 'sum' and math.abs(score + own_score) <= MAX_EXACT then
    own.score = score + own_score
  end
  local is_better = score ~= own_score and (score > own_score) == Request.descending
  return keep == 'best' and is_better and guests or own
end

local top_changed = false
for _, period in ipairs(redis.call('ZRANGE', Board.periods, 0, -1)) do
  local guests = Board.ranked_entry(period, Request.guest)
  if guests then
    local entry = joined(guests, Board.ranked_entry(period, user))
    top_changed = Board.remove(period, Request.guest) or top_changed
    top_changed = Board.remove(period, user) or top_changed
    local member, score = entry.stamp .. user, Clock.digits(entry.score + 0)
    local record = { entry.stamp, entry.follows and Request.name or entry.name, entry.guild or '', entry.follows }
    redis.call('HSET', Board.key(period, 'entries'), user, cjson.encode(record))
    redis.call('ZADD', Board.ranking(period), score, member)
    if entry.guild then
      GuildRanking.add(Board.keys(period), entry.guild, score, member)
    end
    Board.note_score(period, user)
    top_changed = top_changed or Board.rank(Board.ranking(period), member) <= Board.WATCHED_RANKS
  end
end
if top_changed then
  Version.publish(KEYS[1], {})
end
return Reply.ok({})
