-- Leases to one node the scheduled jobs that are due, including those whose lease has ended. Batched.
-- Key: a shard of jobs (lua/jobs/lib/job.lua). Argument and result: as for Due.claim.
-- include: lib/batch, lib/guard, jobs/lib/due
-- flags: allow-oom

-- How many more records this call may check for a lost due time. The whole batch shares it.
local restores_left = 100

--- A job that calls the webhook has its event's type as its kind, so that a type that hangs holds up no other.
--- A scheduled notice has the kind `notice`. Rust gives workers to these with `JobHandlers::scheduled_subkind`.
---@param task string
---@return string
local function kind_of(task)
  local order = task:match('^{"order":{"type":"(%a+)"')
  local event = task:match('^{"deliver":"{\\"type\\":\\"([%w_.]+)')
  return order == 'webhook' and 'job.due' or order or event or Due.kind_of(task)
end

return Batch.each(function(shard, offer)
  local due, records = shard .. ':due', shard .. ':jobs'

  local function read(id)
    local record = redis.call('HGET', records, id)
    return record and cjson.decode(record) or nil
  end

  local function kind(id)
    local job = read(id)
    return job and kind_of(job.task)
  end

  local function lease(id)
    local job = read(id)
    if job then
      job.attempts = job.attempts + 1
      local record = cjson.encode(job)
      redis.call('HSET', records, id, record)
      return record
    end
  end

  if restores_left > 0 and redis.call('HLEN', records) > redis.call('ZCARD', due) then
    -- Some jobs have a record and no due time, so Redis has lost part of the due-set.
    for _, id in ipairs(redis.call('HRANDFIELD', records, restores_left)) do
      restores_left = restores_left - 1
      redis.call('ZADD', due, 'NX', read(id).at, id)
    end
  end
  return Due.claim(due, offer, kind, lease)
end)
