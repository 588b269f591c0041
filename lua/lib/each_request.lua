-- For a hot script that takes JSON. Running its includes again for each request would be a third of its cost, so one
-- call serves the requests that have gathered for one key prefix. Each is an item of ARGV.
-- include: lib/clock, lib/request

local Requests = { BUDGET_US = 2000 }

--- Calls `serve` with `Request` set to each request in turn. One that fails does not fail the others. Requests differ
--- much in cost, so once the time is up the rest are answered with 0, and the node sends them again.
---@param serve fun(): table
---@return (table|integer)[]
function Requests.each(serve)
  local replies, has_time = {}, true
  for index, json in ipairs(ARGV) do
    if index > 1 and has_time then
      local time = redis.call('TIME')
      has_time = time[1] * 1000000 + time[2] < Clock.us + Requests.BUDGET_US
    end
    replies[index] = 0
    if has_time then
      Request = index > 1 and decode_request(json) or Request
      local ok, reply = pcall(serve)
      replies[index] = ok and reply or redis.error_reply(tostring(reply))
    end
  end
  return replies
end
