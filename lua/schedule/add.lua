-- Schedules a job for the backend.
-- Key: a shard of jobs. Result: id, at.
-- include: lib/backlog_limit, lib/clock, lib/nonce, lib/request, jobs/lib/job

---@class Request
---@field id string
---@field task string the job's JSON
---@field at? integer
---@field delay_ms? integer given if `at` is not
---@field user? string for a notice to an inbox
---@field most_per_shard integer
---@field most_per_user integer

local earlier, user = Nonce.recall(), Request.user
if earlier then
  return Reply.ok(cjson.decode(earlier))
elseif redis.call('HLEN', Job.records) >= Request.most_per_shard then
  return Reply.refuse('conflict', 'too many jobs are waiting already', 'too_many_jobs')
elseif user and #Job.of_user(user) >= Request.most_per_user then
  local message = 'user: at most ' .. Request.most_per_user .. ' notices can wait for one user'
  return Reply.refuse('conflict', message, 'too_many_jobs')
end

local at = math.max(Request.at or Clock.ms + Request.delay_ms, Clock.ms)
local job = { id = Request.id, at = at, task = Request.task, attempts = 0, listed = true, user = user }
Job.add(job)
local answer = { id = job.id, at = at }
Nonce.record(cjson.encode(answer))
return Reply.ok(answer)
