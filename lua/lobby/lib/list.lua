-- A bucket's list of rooms with a free seat: <bucket>:rank, a ZSet of room ids by score. Each room's Hash has its
-- `listing`. The rooms that only a spectator can enter score below JOINABLE_FROM, and all others above it.
-- Changes are published on <bucket>:list as {previous, version, count, room, listing}.
-- A long list also keeps them in <bucket>:list:log, a Stream by version, from which a node that has missed some catches
-- up. A short list is as quick to read again.
-- include: lib/clock

local List = {
  rank = KEYS[1] .. ':rank', channel = KEYS[1] .. ':list', latest_version = 0, JOINABLE_FROM = '100000000000',
  VERSION_TTL_MS = '86400000', LOGGED_FROM = 250, LOG_LENGTH = '10000', LOG_TTL_MS = '300000',
}

--- A version is the time in microseconds, so it is nearly always known before the last one has been read.
---@return string previous
---@return string version
function List.next_version()
  local key, number = List.channel .. ':version', math.max(Clock.us, List.latest_version + 1)
  local version = Clock.digits(number)
  local previous = redis.call('SET', key, version, 'PX', List.VERSION_TTL_MS, 'GET') or '0'
  if tonumber(previous) >= number then
    -- The clock has gone back, as it may after a failover.
    number = tonumber(previous) + 1
    version = Clock.digits(number)
    redis.call('SET', key, version, 'KEEPTTL')
  end
  List.latest_version = number
  return previous, version
end

---@param id string
---@param listing string JSON, which is `null` for a room that has left the list
function List.announce(id, listing)
  local previous, version = List.next_version()
  local count = redis.call('ZCARD', List.rank)
  redis.call('SPUBLISH', List.channel, '{"previous":' .. previous .. ',"version":' .. version .. ',"count":'
    .. Clock.digits(count) .. ',"room":"' .. id .. '","listing":' .. listing .. '}')
  if count >= List.LOGGED_FROM then
    local log = List.channel .. ':log'
    local added = redis.pcall('XADD', log, 'MAXLEN', '~', List.LOG_LENGTH, version .. '-0', 'p', previous, 'r', id)
    if type(added) == 'table' then
      -- The version's key was lost, and versions have started again below the log's last.
      redis.call('UNLINK', log)
    end
    redis.call('PEXPIRE', log, List.LOG_TTL_MS)
  end
end

--- Whether the room is listed with a free seat for a player.
---@param id string
---@return boolean
function List.is_joinable(id)
  local score = redis.call('ZSCORE', List.rank, id)
  return score and tonumber(score) >= tonumber(List.JOINABLE_FROM)
end

---@param id string
function List.remove(id)
  if redis.call('ZREM', List.rank, id) == 1 then
    List.announce(id, 'null')
  end
end

---@param id string
---@param score number|string
---@param listing string the JSON in the room's Hash
---@param changed boolean? whether to announce the listing even if its score is the same
function List.put(id, score, listing, changed)
  if redis.call('ZADD', List.rank, 'CH', score, id) == 1 or changed then
    List.announce(id, listing)
  end
end
