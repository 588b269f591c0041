-- Keeps a guild's room for its members.
-- include: lib/request

---@class Request
---@field guildmates? {guild: string, party: string[]} the joiner's guild, and those of their party who are in it

local GuildOnly = {}

--- A refusal if the room is for a guild that somebody in the joiner's party is not in.
---@param room table
---@return table?
function GuildOnly.party_obstacle(room)
  local mates, is_in = Request.guildmates, {}
  for _, user in ipairs(mates and mates.guild == room.guild and mates.party or {}) do
    is_in[user] = true
  end
  for _, other in ipairs(room.guild and Request.party_members or {}) do
    if not is_in[other.id] then
      return Reply.refuse_because_of(other, 'forbidden', "is not in this room's guild", 'user_not_in_guild')
    end
  end
end

--- The same for the joiner too.
---@param room table
---@return table?
function GuildOnly.obstacle(room)
  if room.guild and room.guild ~= (Request.guildmates and Request.guildmates.guild) then
    return Reply.refuse('forbidden', 'the room is for the members of one guild', 'not_in_guild')
  end
  return room.guild and GuildOnly.party_obstacle(room)
end
