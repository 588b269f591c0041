-- A page of a log, newest first.
-- Key: the log. Arguments: before_seq ('' for the end), count, bytes, max_age_ms.
-- Result: the records, and whether older ones exist.
-- include: lib/clock, lib/guard, lib/log, lib/log_read
-- flags: allow-oom

local before_seq, count, bytes, max_age_ms = unpack(ARGV)

if before_seq == '0' then
  return { {}, 0 }
end
Log.drop_older(KEYS[1], max_age_ms)
local from = before_seq == '' and '+' or Clock.digits(before_seq - 1)
local records, has_older = Log.scan(KEYS[1], 'XREVRANGE', from, count + 0, bytes + 0)
return { records, has_older and 1 or 0 }
