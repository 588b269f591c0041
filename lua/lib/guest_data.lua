-- For scripts that store a user's data without a TTL. A guest may never return, and their data would then stay for
-- good. So each guest has a review job, which deletes the data once the guest's session has expired.
-- include: lib/changes, lib/clock, lib/shard, lib/user_job

local GuestData = { REVIEW_MS = 86400000 }

--- Makes sure that a guest has a review job. A guest who can still log in keeps the job that they have.
---@param shard string
---@param user string
function GuestData.schedule_review(shard, user)
  local job = Shard.is_guest(user) and cjson.encode({ guest = user })
  if job and not (UserJob.due(shard, job) and redis.call('EXISTS', shard .. ':sessions:' .. user) == 1) then
    UserJob.add(shard, job, Clock.ms + GuestData.REVIEW_MS)
  end
end

--- A guest without data expires sooner. Call this for data that lua/accounts/lib/guest.lua cannot find by its key.
---@param shard string
---@param user string
function GuestData.mark_owner(shard, user)
  GuestData.schedule_review(shard, user)
  local record = shard .. ':user:' .. user
  if Shard.is_guest(user) and redis.call('EXISTS', record) == 1 and redis.call('HSET', record, 'owns', 1) == 1 then
    Changes.note(shard, 'users', user)
  end
end
