-- Leases to one node the jobs that are due, which includes those whose last node has died. Batched.
-- Key: a shard of jobs (lua/lib/job.lua). Arguments: count, lease_ms. Result: when the lease ends, and the jobs.

local RESTORED_PER_CALL = 100

return Batch.each(function(shard, count, lease_ms)
  local due, records, lease_ends, jobs = shard .. ':due', shard .. ':jobs', Clock.ms + lease_ms, {}
  if redis.call('HLEN', records) > redis.call('ZCARD', due) then
    -- The schedule was lost.
    for _, id in ipairs(redis.call('HRANDFIELD', records, RESTORED_PER_CALL)) do
      redis.call('ZADD', due, 'NX', cjson.decode(redis.call('HGET', records, id)).at, id)
    end
  end
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', due, '-inf', Clock.ms, 'LIMIT', 0, count)) do
    local record = redis.call('HGET', records, id)
    if record then
      local job = cjson.decode(record)
      job.attempts = job.attempts + 1
      jobs[#jobs + 1] = cjson.encode(job)
      redis.call('HSET', records, id, jobs[#jobs])
      redis.call('ZADD', due, lease_ends, id)
    else
      redis.call('ZREM', due, id)
    end
  end
  return { lease_ends, jobs }
end)
