-- Appends a message to a channel, if the sender may write there and this is no repeat. Batched.
--   <log>:nonce:<digest>     the id of the message that was sent with this nonce
--   <log>:rate:<user>        the user's rate limit (lib/window); <log>:rehearsals:<user> is the one for dry runs
--   <log>:slow               slow mode's interval; <log>:slowed:<user> is when the user last wrote under it
-- Key: the channel's log.
-- Arguments: user ('' for the backend), body, nonce ('' for none), room (its key) and team ('' if the channel has
--   none), limits (a JSON list), options (JSON, or '' for none).
-- Result: the new message's id, or else a list that starts with the outcome. See SendOutcome in Rust.
-- Publishes each log's new entries.
-- include: lib/batch, lib/clock, lib/log, lib/window, chat/lib/room_access, chat/lib/whisper_unread

---@class SendOptions
---@field create? boolean whether to begin a log that does not exist. A room's log is always begun.
---@field dry_run? 'find_repeat'|'check_limits'
---@field skip_slow_mode? boolean
---@field whisper? {users: string[], sender: string, deadline: integer}

local NO_OPTIONS, HOUR_US = {}, 3600000000
local writers = {}
-- Nearly every message of a batch has the same limits, so they are decoded only when they differ. They are numbers in
-- digits, as Redis's commands take them.
local decoded_json, history_len, ttl_ms, max_age_ms, rate_limit, window_ms, nonce_ttl_ms

---@param log string
---@param create boolean
---@return table? writer
local function open(log, create)
  local head, slow_ms = unpack(redis.call('MGET', log .. ':head', log .. ':slow'))
  head = head or Log.head(log)
  if not head and not create then
    return nil
  end
  local writer = Log.writer(log, head or Log.begin(log))
  writer.slow_ms = slow_ms
  -- Looking for old entries costs a command, so only the first message of each hour does it.
  if math.floor(writer.stamp / HOUR_US) ~= math.floor(Clock.us / HOUR_US) then
    Log.drop_older(log, max_age_ms)
  end
  return writer
end

--- Milliseconds until slow mode lets the user write again.
---@param writer table
---@param user string
---@return number
local function slow_mode_wait(writer, user)
  local last = redis.call('GET', writer.log .. ':slowed:' .. user)
  return last and math.max(last + writer.slow_ms - Clock.ms, 0) or 0
end

local results = Batch.each(function(log, user, body, nonce, room, team, limits_json, options_json)
  if limits_json ~= decoded_json then
    decoded_json = limits_json
    history_len, ttl_ms, max_age_ms, rate_limit, window_ms, nonce_ttl_ms = unpack(cjson.decode(limits_json))
  end
  ---@type SendOptions
  local options = options_json == '' and NO_OPTIONS or cjson.decode(options_json)

  local earlier = nonce ~= '' and redis.call('GET', log .. ':nonce:' .. nonce)
  if earlier then
    return { 'repeat', earlier }
  elseif options.dry_run == 'find_repeat' then
    return { 'dry_run_passed' }
  elseif room ~= '' and not RoomAccess.may_write(room, team, user) then
    return { 'not_a_member' }
  elseif options.whisper and Clock.ms > options.whisper.deadline then
    -- The job that announces this whisper may have run already, and then nobody would be told of it.
    return { 'past_deadline' }
  end

  local writer = writers[log] or open(log, options.create or room ~= '')
  writers[log] = writer
  local is_slowed = writer and writer.slow_ms and user ~= '' and not options.skip_slow_mode
  local wait = writer and is_slowed and slow_mode_wait(writer, user) or 0
  if wait > 0 then
    return { 'too_fast', wait }
  elseif options.dry_run == 'check_limits' then
    wait = Window.take(log .. ':rehearsals:' .. user, rate_limit, window_ms)
    return wait > 0 and { 'too_fast', wait } or { 'dry_run_passed' }
  elseif not writer then
    return { 'no_such_log' }
  end
  wait = user ~= '' and Window.take(log .. ':rate:' .. user, rate_limit, window_ms) or 0
  if wait > 0 then
    return { 'too_fast', wait }
  end

  local id = Log.append(writer, body, history_len)
  if writer.seq % Log.TRIM_EVERY == 0 then
    Log.renew_redactions(log, ttl_ms)
  end
  if is_slowed then
    redis.call('SET', log .. ':slowed:' .. user, Window.now, 'PX', writer.slow_ms)
  end
  if options.whisper then
    Unread.add(writer, options.whisper, history_len, ttl_ms)
  end
  if nonce ~= '' then
    redis.call('SET', log .. ':nonce:' .. nonce, id, 'PX', nonce_ttl_ms)
  end
  return id
end)

local entries_ttl_ms, head_ttl_ms = Clock.jitter(ttl_ms), Log.head_ttl(ttl_ms)
for _, writer in pairs(writers) do
  Log.seal(writer, entries_ttl_ms, head_ttl_ms)
end
return results
