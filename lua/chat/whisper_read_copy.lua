-- Reads a conversation for chat/whisper_write_copy: its latest entries as they are stored, and what refers to them.
-- Key: the conversation's log. Result: the `WhisperCopy` of transfer.rs; no entries if the log is empty.
-- include: lib/log, lib/request, chat/lib/whisper_unread
-- flags: allow-oom

---@class Request
---@field users string[]

local MAX_ENTRIES, MAX_BYTES = 1000, 262144

local log, entries, bytes, from = KEYS[1], {}, 0, '+'
repeat
  local chunk = redis.call('XREVRANGE', log .. ':log', from, '-', 'COUNT', Log.CHUNK)
  for _, entry in ipairs(chunk) do
    entries[#entries + 1] = { id = entry[1], previous = entry[2][2], body = entry[2][4] }
    bytes, from = bytes + #entry[2][4], '(' .. entry[1]
  end
until #chunk < Log.CHUNK or #entries >= MAX_ENTRIES or bytes >= MAX_BYTES

local readers = {}
for index, user in ipairs(Request.users) do
  local unread, marker = Unread.keys(log, user)
  readers[index] = { unread = Reply.list(redis.call('ZRANGE', unread, 0, -1)), read = redis.call('GET', marker) or nil }
end
return Reply.ok({
  entries = Reply.list(entries),
  redacted = Reply.list(redis.call('ZRANGE', log .. ':redacted', 0, -1, 'WITHSCORES')),
  readers = readers,
  ttl_ms = math.max(redis.call('PTTL', log .. ':log'), 1),
})
