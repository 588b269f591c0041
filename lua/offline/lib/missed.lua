-- What has come for a user who is offline, until a webhook tells the game's backend of it.
--   <shard>:missed:<id>  String: a `Missed.Record` as JSON. It has counts and senders' ids, and no names or text.
-- While the record has a batch, the user has the job `{"missed":<id>}`.
-- include: lib/clock, lib/user_job

---@class Missed.Entry
---@field kind string
---@field sender? string absent for mail, and for the earliest senders once there are MAX_ENTRIES
---@field count integer

---@class Missed.Batch
---@field since integer when its first entry came
---@field due integer when its window ends
---@field entries Missed.Entry[] the latest last
---@field taken? integer when it was closed

---@class Missed.Record
---@field open? Missed.Batch takes what comes
---@field closed? Missed.Batch is being made into a webhook
---@field quiet_until? integer no webhook is made before this

local Missed = { MAX_ENTRIES = 50, KEPT_MS = 86400000 }

---@param shard string
---@param user string
---@return string
function Missed.key(shard, user)
  return shard .. ':missed:' .. user
end

---@param user string
---@return string
function Missed.job(user)
  return cjson.encode({ missed = user })
end

---@param shard string
---@param user string
---@return Missed.Record
function Missed.load(shard, user)
  return cjson.decode(redis.call('GET', Missed.key(shard, user)) or '{}')
end

--- When the open batch may become a webhook.
---@param record Missed.Record
---@return integer
function Missed.due(record)
  return math.max(record.open and record.open.due or 0, record.quiet_until or 0)
end

---@param shard string
---@param user string
---@param record Missed.Record
function Missed.store(shard, user, record)
  local ttl_ms = Missed.due(record) - Clock.ms
  if record.open or record.closed then
    ttl_ms = math.max(ttl_ms, 0) + Missed.KEPT_MS
  end
  if ttl_ms > 0 then
    redis.call('SET', Missed.key(shard, user), cjson.encode(record), 'PX', Clock.digits(ttl_ms))
  else
    redis.call('DEL', Missed.key(shard, user))
  end
end

--- Stores a record that has no closed batch, and moves or ends its job.
---@param shard string
---@param user string
---@param record Missed.Record
function Missed.settle(shard, user, record)
  Missed.store(shard, user, record)
  if record.open then
    UserJob.add(shard, Missed.job(user), Missed.due(record))
  else
    UserJob.finish(shard, Missed.job(user))
  end
end

--- Whether the user is connected, or has been since this time. Their status and their privacy settings do not count.
---@param shard string
---@param user string
---@param time integer
---@return boolean
function Missed.was_online(shard, user, time)
  return (tonumber(redis.call('ZSCORE', shard .. ':online', user)) or 0) > Clock.ms
    or (tonumber(redis.call('HGET', shard .. ':user:' .. user, 'seen')) or 0) > time
end

---@param entries Missed.Entry[]
---@param new Missed.Entry
local function merge_missed(entries, new)
  for index, old in ipairs(entries) do
    if old.kind == new.kind and old.sender == new.sender then
      table.remove(entries, index)
      -- A player who withdraws a friend request and asks again still has only one.
      new.count = new.kind == 'friend_request' and new.sender and 1 or old.count + new.count
      break
    end
  end
  entries[#entries + 1] = new
end

--- Keeps the counts of the earliest senders, but not who they were.
---@param entries Missed.Entry[]
local function forget_earliest_senders(entries)
  local index = 1
  while #entries > Missed.MAX_ENTRIES do
    if entries[index].sender then
      local earliest = table.remove(entries, index)
      merge_missed(entries, { kind = earliest.kind, count = earliest.count })
      index = 1
    else
      index = index + 1
    end
  end
end

--- Adds to the user's open batch. False if they are online, or have been since `time`.
---@param shard string
---@param user string
---@param entry Missed.Entry
---@param window_ms integer
---@param time integer? when the entry came, if that was earlier
---@return boolean
function Missed.add(shard, user, entry, window_ms, time)
  if Missed.was_online(shard, user, time or Clock.ms) then
    return false
  end
  local record = Missed.load(shard, user)
  local batch = record.open
  if not batch or Missed.was_online(shard, user, batch.since) then
    batch = { since = Clock.ms, due = Clock.ms + window_ms, entries = {} }
  end
  merge_missed(batch.entries, entry)
  forget_earliest_senders(batch.entries)
  record.open = batch
  Missed.store(shard, user, record)
  -- A job that is there already may be running, and moves itself when it ends.
  if not UserJob.due(shard, Missed.job(user)) then
    UserJob.add(shard, Missed.job(user), Missed.due(record))
  end
  return true
end

--- Counts one thing that a player has sent just now.
---@param shard string
---@param user string
---@param kind string
---@param sender string?
---@param window_ms integer? absent unless `offline.enabled` is set
function Missed.note(shard, user, kind, sender, window_ms)
  if window_ms then
    Missed.add(shard, user, { kind = kind, sender = sender, count = 1 }, window_ms)
  end
end
