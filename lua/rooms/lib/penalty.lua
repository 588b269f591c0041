-- Keeps a player who has spoilt a queue's match out of that queue for a while.
--   <bucket>:penalty:<user>  JSON: their offences of the last day, oldest first, each {at, ends, match}
-- include: lib/clock, lib/request, webhooks/lib/queue, seats/lib/answer, rooms/lib/room

local Penalty = { DAY_MS = 86400000, MAX_OFFENCES = 20 }

---@param user string
---@return string
function Penalty.key(user)
  return KEYS[1] .. ':penalty:' .. user
end

---@param user string
---@return table[]
function Penalty.offences(user)
  local stored, recent = redis.call('GET', Penalty.key(user)), {}
  for _, offence in ipairs(stored and cjson.decode(stored) or {}) do
    recent[#recent + 1] = offence.at + Penalty.DAY_MS > Clock.ms and offence or nil
  end
  return recent
end

--- When the player may queue again.
---@param offences table[]
---@return number
function Penalty.ends(offences)
  local ends = 0
  for _, offence in ipairs(offences) do
    ends = math.max(ends, offence.ends)
  end
  return ends
end

---@param user string
---@param offences table[]
function Penalty.store(user, offences)
  while #offences > Penalty.MAX_OFFENCES do
    table.remove(offences, 1)
  end
  if offences[1] then
    local lapses = Clock.digits(offences[#offences].at + Penalty.DAY_MS)
    redis.call('SET', Penalty.key(user), cjson.encode(offences), 'PXAT', lapses)
  else
    redis.call('DEL', Penalty.key(user))
  end
end

---@param user string
---@param offence 'declined'|'dodged'|'deserted'
---@param match string
---@param group table the user's room or entry
---@param steps number[]? the queue's `penalty_ms`, as it was when the group was made
function Penalty.impose(user, offence, match, group, steps)
  if not steps then
    return
  end
  local offences = Penalty.offences(user)
  table.insert(offences, { at = Clock.ms, ends = Clock.ms + steps[math.min(#offences + 1, #steps)], match = match })
  Penalty.store(user, offences)
  Answer.effects.offences = Answer.effects.offences or {}
  table.insert(Answer.effects.offences, offence)
  if Request.kind_rules.webhook then
    local name, data = 'queue.penalized', {
      queue = string.match(group.bucket, ':(.*)'), user = user, offence = offence, count = #offences,
      ['until'] = Penalty.ends(offences), match = match, group = group.id,
    }
    Queue.add(group.id, cjson.encode({ type = name, timestamp = Clock.ms, data = data }), name)
    Answer.effects.has_events = true
  end
end

--- Takes back the user's offences in one match.
---@param user string
---@param match string
function Penalty.forgive(user, match)
  local others = {}
  for _, offence in ipairs(Penalty.offences(user)) do
    others[#others + 1] = offence.match ~= match and offence or nil
  end
  Penalty.store(user, others)
end
