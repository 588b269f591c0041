-- A party's `needs_invitation` lists the users who were kicked, and whom its code and its being open do not let in.
-- It is not the engine's `kicked`, since those could not be invited either.

local Kicked = { MOST = 200 }

--- The user's place in the list, if they are in it.
---@param party table
---@param user string
---@return integer?
function Kicked.find(party, user)
  for index, kicked in ipairs(party.needs_invitation or {}) do
    if kicked == user then
      return index
    end
  end
end

---@param party table
---@param user string
function Kicked.add(party, user)
  party.needs_invitation = party.needs_invitation or {}
  table.insert(party.needs_invitation, user)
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
