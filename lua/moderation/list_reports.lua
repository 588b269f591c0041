-- A page of the open reports, oldest first.
-- Key: the reports' prefix.
-- Result: reports, each with its time and record; and next, the time after which to go on, unless this was the end.
-- include: lib/clock, lib/guard, lib/request, moderation/lib/reports
-- flags: allow-oom

---@class Request
---@field after integer a time
---@field count integer
---@field bytes integer
---@field ttl_ms integer
---@field user? string gives only the reports about this user
---@field needle? string text that every report with that user's id contains

local SEARCHED, SEARCHED_BYTES = 250, 524288

---@param record string
---@return boolean
local function is_wanted(record)
  return not Request.user
    or string.find(record, Request.needle, 1, true) ~= nil and cjson.decode(record).user.id == Request.user
end

Reports.drop_old(Request.ttl_ms)
local most = Request.user and SEARCHED or Request.count
local after = '(' .. Clock.digits(math.max(Request.after, Clock.ms - Request.ttl_ms))
local found = redis.call('ZRANGEBYSCORE', Reports.order, after, '+inf', 'WITHSCORES', 'LIMIT', 0, most + 1)
local reports, bytes, searched = {}, Request.bytes, 0
for index = 1, #found, 2 do
  if #reports == Request.count or bytes < 0 or index > 2 * most or searched > SEARCHED_BYTES then
    return Reply.ok({ reports = Reply.list(reports), next = tonumber(found[index - 1]) })
  end
  local record = redis.call('HGET', Reports.records, found[index])
  if not record then
    Reports.remove(found[index])
  elseif is_wanted(record) then
    reports[#reports + 1], bytes = { time = tonumber(found[index + 1]), record = record }, bytes - #record
  else
    searched = searched + #record
  end
end
return Reply.ok({ reports = Reply.list(reports) })
