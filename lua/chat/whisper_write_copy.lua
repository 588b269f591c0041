-- Begins a conversation with a copy of another, unless it has messages. The entries keep their ids, and so their times.
-- Key: the conversation's log.
-- include: lib/clock, lib/log, lib/request, chat/lib/whisper_unread

---@class Request
---@field users string[]
---@field entries {id: string, previous: string, body: string}[] latest first
---@field redacted string[] each member, followed by its score
---@field readers {unread: string[], read?: string}[] one for each user
---@field ttl_ms integer what is left of the original's
---@field history_ttl_ms integer

local log, entries, ttl_ms = KEYS[1], Request.entries, Clock.digits(Request.ttl_ms)
if redis.call('EXISTS', log .. ':log') == 1 then
  return Reply.ok({})
end

for index = #entries, 1, -1 do
  redis.call('XADD', log .. ':log', entries[index].id, 'p', entries[index].previous, 'b', entries[index].body)
end
redis.call('PEXPIRE', log .. ':log', ttl_ms)
redis.call('SET', log .. ':head', entries[1].id, 'PX', Log.head_ttl(ttl_ms))
redis.call('DEL', log .. ':redacted')
for index = 1, #Request.redacted, 2 do
  redis.call('ZADD', log .. ':redacted', Request.redacted[index + 1], Request.redacted[index])
end
Log.renew_redactions(log, Request.history_ttl_ms)
for index, reader in ipairs(Request.readers) do
  local unread, marker = Unread.keys(log, Request.users[index])
  redis.call('DEL', unread, marker)
  for _, id in ipairs(reader.unread) do
    redis.call('ZADD', unread, Log.seq(id), id)
  end
  redis.call('PEXPIRE', unread, ttl_ms)
  if reader.read then
    redis.call('SET', marker, reader.read, 'PX', ttl_ms)
  end
end
return Reply.ok({})
