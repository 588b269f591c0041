-- Whether a user is banned. Bans are in the user's shard, so a node reads one first and brings it along. It may have
-- changed on the way, and the later reading counts.
--   <partition>:ban-of:<digest>  for a minute after a user's ban has changed, `<read_at> <1 or 0>`
-- include: lib/clock

---@alias BanReading {is_banned: boolean, read_at: integer}

-- Much longer than a node takes from reading a ban to posting a score.
local Bans = { CHANGE_TTL_MS = '60000' }

---@param user string
---@return string
function Bans.key(user)
  return KEYS[1] .. ':ban-of:' .. redis.sha1hex(user)
end

---@param user string
---@param reading BanReading? none for a user who is connected, and so was not banned a moment ago
---@return BanReading
function Bans.latest(user, reading)
  reading = reading or { is_banned = false, read_at = 0 }
  local read_at, flag = string.match(redis.call('GET', Bans.key(user)) or '', '^(%d+) (%d)$')
  return read_at and read_at + 0 > reading.read_at and { is_banned = flag == '1', read_at = read_at + 0 } or reading
end

---@param user string
---@param reading BanReading
function Bans.note_change(user, reading)
  local change = Clock.digits(reading.read_at) .. (reading.is_banned and ' 1' or ' 0')
  redis.call('SET', Bans.key(user), change, 'PX', Bans.CHANGE_TTL_MS)
end
