-- A shard of scheduled jobs:
--   <shard>:due        ZSet: job -> when any node may next run it. While one does, that is the end of its lease.
--   <shard>:jobs       Hash: job -> {id, at, task, attempts, listed?, user?, retrying?}. `task` is the job's JSON.
--   <shard>:listed     ZSet, by name: `<at>:<job>` for those that the API scheduled
--   <shard>:user:<id>  ZSet: the notices that wait for this user
-- `retrying` is the type of an event that a job has failed to deliver (lua/jobs/lib/retrying.lua).
-- include: lib/changes, jobs/lib/retrying

local Job = { due = KEYS[1] .. ':due', records = KEYS[1] .. ':jobs', listed = KEYS[1] .. ':listed' }

---@param user string
---@return string
function Job.user_key(user)
  return KEYS[1] .. ':user:' .. user
end

---@param job table
---@return string
function Job.position(job)
  return string.format('%013d:%s', job.at, job.id)
end

---@param id string
---@return table?
function Job.load(id)
  local record = redis.call('HGET', Job.records, id)
  return record and cjson.decode(record) or nil
end

--- Stores a change to nothing but the job's attempts, which the database does not have.
---@param job table
---@param due number
function Job.reschedule(job, due)
  redis.call('HSET', Job.records, job.id, cjson.encode(job))
  redis.call('ZADD', Job.due, due, job.id)
end

---@param job table
---@param due number
function Job.store(job, due)
  Job.reschedule(job, due)
  Changes.note(KEYS[1], 'jobs', job.id)
end

---@param job table
function Job.add(job)
  Job.store(job, job.at)
  if job.listed then
    redis.call('ZADD', Job.listed, 0, Job.position(job))
  end
  if job.user then
    redis.call('ZADD', Job.user_key(job.user), job.at, job.id)
  end
end

---@param job table
function Job.remove(job)
  -- Even if the database never had the job. A snapshot of Redis may, and would then run it again.
  Changes.note(KEYS[1], 'jobs', job.id)
  redis.call('HDEL', Job.records, job.id)
  redis.call('ZREM', Job.due, job.id)
  redis.call('ZREM', Job.listed, Job.position(job))
  if job.user then
    redis.call('ZREM', Job.user_key(job.user), job.id)
  end
  if job.retrying then
    Retrying.remove(job.retrying, job.id)
  end
end

--- The notices that wait for a user, soonest first. lua/schedule/add.lua bounds their number.
---@param user string
---@return table[]
function Job.of_user(user)
  local jobs = {}
  for _, id in ipairs(redis.call('ZRANGE', Job.user_key(user), 0, -1)) do
    local job = Job.load(id)
    jobs[#jobs + 1] = job
    if not job then
      redis.call('ZREM', Job.user_key(user), id)
    end
  end
  return jobs
end
