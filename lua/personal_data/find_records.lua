-- One step of searching <prefix>:records, a Hash whose fields are in the ZSet <prefix>:order under distinct scores.
-- Key: the list's prefix. Arguments: needle (the text to look for), after_score.
-- Result: the score for the next step, or nil at the end; each id and record that has the text.
-- include: lib/guard
-- flags: allow-oom

local RECORDS, BYTES = 200, 524288

local needle, after_score = unpack(ARGV)
local from = '(' .. after_score
local ids = redis.call('ZRANGEBYSCORE', KEYS[1] .. ':order', from, '+inf', 'WITHSCORES', 'LIMIT', 0, RECORDS)
local found, bytes = {}, 0
for index = 1, #ids, 2 do
  local record = redis.call('HGET', KEYS[1] .. ':records', ids[index]) or ''
  if record ~= '' and string.find(record, needle, 1, true) then
    found[#found + 1] = { ids[index], record }
  end
  bytes = bytes + #record
  if bytes > BYTES or index + 1 == 2 * RECORDS then
    return { ids[index + 1], found }
  end
end
return { false, found }
