-- Refuses a direct message that the user does not accept. Otherwise adds the job, if there is one.
-- Key: the user's shard. Result: job_due.
-- include: lib/clock, lib/guard, lib/linked_guest, lib/request, lib/user_job, presence/lib/privacy

---@class Request
---@field user string
---@field sender? string absent for the backend
---@field job? {id: string, lease_ms: integer}

local shard, user, sender, job = KEYS[1], Request.user, Request.sender, Request.job

--- A user who has whispered to the sender accepts the answer, whatever their setting.
--- <shard>:whispered:<id> has these senders: a ZSet of sender -> until when. lua/chat adds to it.
---@return boolean
local function is_answer()
  local ends = redis.call('ZSCORE', shard .. ':whispered:' .. user, sender)
  return ends and ends + 0 > Clock.ms and not redis.call('ZSCORE', shard .. ':blocks:' .. user, sender)
end

if LinkedGuest.is(shard, user) then
  return Reply.refuse('not_found', 'channel: its guest has linked an account; chat.dm has the new one', 'guest_linked')
elseif sender and not Privacy.allows(shard, user, sender, 'whispers') and not is_answer() then
  return Reply.unwelcome()
end
local job_due = Clock.ms + (job and job.lease_ms or 0)
if job then
  UserJob.add(shard, job.id, job_due)
end
return Reply.ok({ job_due = job_due })
