-- A party's `needs_invitation` lists the users who were kicked, and whom its code and its being open do not let in.
-- It is not the engine's `kicked`, since those could not be invited either.

local Kicked = { MOST = 200 }

--- The list has these in place of ids, so that an erasure need not search every party.
---@param party table
---@param user string
---@return string
function Kicked.digest(party, user)
  return redis.sha1hex(party.id .. user)
end

--- The user's place in the list, if they are in it.
---@param party table
---@param user string
---@return integer?
function Kicked.find(party, user)
  local digest = Kicked.digest(party, user)
  for index, kicked in ipairs(party.needs_invitation or {}) do
    if kicked == digest then
      return index
    end
  end
end

---@param party table
---@param user string
function Kicked.add(party, user)
  party.needs_invitation = party.needs_invitation or {}
  table.insert(party.needs_invitation, Kicked.digest(party, user))
  if #party.needs_invitation > Kicked.MOST then
    table.remove(party.needs_invitation, 1)
  end
end

---@param party table
---@param user string
function Kicked.forgive(party, user)
  local index = Kicked.find(party, user)
  if index then
    table.remove(party.needs_invitation, index)
  end
end
