-- Appends an entry to the moderators' log, unless one with this nonce has been appended.
-- Key: the moderators' log.
-- include: lib/clock, lib/guard, lib/log, lib/nonce, lib/request
-- flags: allow-oom

---@class Request
---@field body string
---@field max_entries integer
---@field ttl_ms integer

local log, ttl_ms = KEYS[1], Clock.digits(Request.ttl_ms)
if not Nonce.recall() then
  Log.drop_older(log, ttl_ms)
  local writer = Log.writer(log, Log.open(log, true, ttl_ms) --[[@as string]])
  Log.append(writer, Request.body, Clock.digits(Request.max_entries))
  Log.seal(writer, ttl_ms, Log.head_ttl(ttl_ms))
  Changes.note(log, 'moderation_log', Clock.digits(writer.seq))
  Nonce.record('')
end
return Reply.ok({})
