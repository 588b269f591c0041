-- Keeps a guild's room for its members.
-- include: lib/request

---@class Request
---@field guildmates? {guild: string, party: string[]} the joiner's guild, and those of their party who are in it

local GuildOnly = {}

--- A refusal if the room is for a guild that the joiner, or somebody in their party, is not in.
---@param room table
---@return table?
function GuildOnly.obstacle(room)
  local mates = Request.guildmates
  if not room.guild then
    return nil
  elseif not mates or mates.guild ~= room.guild then
    return Reply.refuse('forbidden', 'the room is for the members of one guild', 'not_in_guild')
  end
  local is_in = {}
  for _, user in ipairs(mates.party) do
    is_in[user] = true
  end
  for _, other in ipairs(Request.party_members) do
    if not is_in[other.id] then
      return Reply.refuse_because_of(other, 'forbidden', "is not in this room's guild", 'user_not_in_guild')
    end
  end
end
