-- A party's join code. The node picks a code that leads to the party's own shard, so the two change in one step:
--   <shard>:code:<code>  the id of the party whose `code` this is
-- include: lib/clock, seats/lib/group

local PartyCode = {}

---@param code string
---@return string
function PartyCode.key(code)
  return KEYS[1] .. ':code:' .. code
end

--- Makes the party's code, if it has one, lead to it.
---@param party table
function PartyCode.register(party)
  if party.code then
    redis.call('SET', PartyCode.key(party.code), party.id, 'PX', Clock.jitter(Group.TTL_MS))
  end
end

--- The caller commits the party.
---@param party table
---@param code string? nil to have none
function PartyCode.replace(party, code)
  if party.code then
    redis.call('DEL', PartyCode.key(party.code))
  end
  party.code = code
  PartyCode.register(party)
end
