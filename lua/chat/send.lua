-- Appends a message to a channel, if the sender may and has not already. Batched.
-- Key: the channel's log.
-- Arguments: user ('' for the backend); body; nonce ('' for none); access; policy.
--   access is 'open' (the log must exist), 'create', or `<team> <room key>` for a room's or team's channel.
--   policy is `<history_len> <history_ttl_ms> <rate_limit> <rate_window_ms> <nonce_ttl_ms>`.
-- Result: the message's id; or the milliseconds to wait; or 'new' or 'forbidden'.
-- Publishes each log's new entries on its channel.

local writers = {}
local current, length, ttl_ms, limit, window_ms, nonce_ttl_ms

---@param access string
---@param user string
---@return boolean
local function admits(access, user)
  local team, room = string.match(access, '^(%S*) (.*)$')
  if user == '' then
    local stored = redis.call('HGET', room, 'room')
    for _, known in ipairs(stored and cjson.decode(stored).teams or {}) do
      team = known.name == team and '' or team
    end
    return stored and team == ''
  end
  local member = redis.call('HGET', room, 'member:' .. user)
  return member and (team == '' or cjson.decode(member).team == team)
end

local results = Batch.each(function(log, user, body, nonce, access, policy)
  if policy ~= current then
    current, length, ttl_ms, limit, window_ms, nonce_ttl_ms =
      policy, string.match(policy, '(%d+) (%d+) (%d+) (%d+) (%d+)')
  end
  local earlier = nonce ~= '' and redis.call('GET', log .. ':nonce:' .. nonce)
  if earlier then
    return earlier
  end
  if access ~= 'open' and access ~= 'create' and not admits(access, user) then
    return 'forbidden'
  end
  if not writers[log] then
    local head = Log.head(log) or access ~= 'open' and '0-' .. Log.stamp
    if not head then
      return 'new'
    end
    writers[log] = Log.writer(log, head)
  end
  local wait = user ~= '' and Window.take(log .. ':rate:' .. user, limit, window_ms) or 0
  if wait > 0 then
    return wait
  end

  local id = Log.append(writers[log], body, length)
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
