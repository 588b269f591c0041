-- Puts a user's new name on their entries in every period that is kept, unless the backend gave an entry another name.
-- Key: the board. Result: nothing. Publishes if the top has changed.
-- include: lib/guard, lib/request, lib/version, boards/lib/board
-- flags: allow-oom

---@class Request
---@field user string
---@field name string
---@field former string their previous name, or empty

local top_changed = false
for _, period in ipairs(redis.call('ZRANGE', Board.periods, 0, -1)) do
  local entry = Board.ranked_entry(period, Request.user)
  if entry and entry.name ~= Request.name and (entry.follows or entry.name == Request.former) then
    local record = cjson.encode({ entry.stamp, Request.name, entry.guild or '', true })
    redis.call('HSET', Board.key(period, 'entries'), Request.user, record)
    Board.note_score(period, Request.user)
    top_changed = top_changed or entry.rank <= Board.WATCHED_RANKS
  end
end
if top_changed then
  Version.publish(KEYS[1], {})
end
return Reply.ok({})
