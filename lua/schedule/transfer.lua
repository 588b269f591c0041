-- Readdresses the notices that wait for a guest to their account. Each keeps its id, and so stays in this shard.
-- Key: the shard of the guest's scheduled jobs.
-- include: lib/guard, lib/request, jobs/lib/job
-- flags: allow-oom

---@class Request
---@field guest string
---@field user string
---@field guest_json string
---@field user_json string

for _, job in ipairs(Job.of_user(Request.guest)) do
  -- The task has the backend's own JSON, which cjson would change. The user comes before that.
  local from, to = string.find(job.task, Request.guest_json, 1, true)
  job.user, job.task = Request.user, string.sub(job.task, 1, from - 1) .. Request.user_json .. job.task:sub(to + 1)
  redis.call('ZREM', Job.user_key(Request.guest), job.id)
  redis.call('ZADD', Job.user_key(job.user), job.at, job.id)
  Job.store(job, tonumber(redis.call('ZSCORE', Job.due, job.id)) or job.at)
end
return Reply.ok({})
