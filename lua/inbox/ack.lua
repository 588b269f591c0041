-- Drops an item of an inbox, and all before it.
-- Key: the user's shard. Request: rules, user, cursor.

local log, acked = Inbox.open(Request.user)
local cursor, start = Request.cursor, Log.start(log)

if Log.entry(log, cursor) then
  Log.trim(log, Log.seq(cursor))
elseif Log.seq(cursor) > Log.seq(start) then
  return Reply.refuse('not_found', 'cursor: is no item of this inbox')
elseif cursor ~= start and Log.seq(cursor) <= Log.seq(acked) then
  return Reply.ok({})
end
Inbox.note_acked(log, cursor)
return Reply.ok({})
