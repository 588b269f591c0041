-- A page of the open reports, oldest first.
-- Key: the reports. Request: after (a time), count, bytes, ttl_ms. Result: reports ({time, record}), more.

Reports.drop_old()
local after = '(' .. Clock.digits(math.max(Request.after, Clock.ms - Request.ttl_ms))
local found = redis.call('ZRANGEBYSCORE', Reports.order, after, '+inf', 'WITHSCORES', 'LIMIT', 0, Request.count + 1)
local reports, bytes = {}, Request.bytes
for index = 1, #found, 2 do
  if #reports == Request.count or bytes < 0 then
    return Reply.ok({ reports = reports, more = true })
  end
  local record = redis.call('HGET', Reports.records, found[index])
  if record then
    reports[#reports + 1], bytes = { time = tonumber(found[index + 1]), record = record }, bytes - #record
  else
    Reports.remove(found[index])
  end
end
return Reply.ok({ reports = Reply.list(reports), more = #found > 2 * Request.count and #reports > 0 })
