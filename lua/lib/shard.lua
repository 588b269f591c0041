-- Users are spread over 64 shards. All keys of a shard share a slot, so one script can change any of them.
--
-- <shard>:user:<id> is a user's record: a Hash that expires some time after their last connection. Its fields are
--   name                  the name that they last logged in with
--   seen, node:<id>       when they were last online, and each node's lease on them (presence)
--   noted                 when `seen` was last noted for the database (presence)
--   since, address, owns  when and where a guest was made, and whether the guest has data (accounts)
--   room, ties            the room in which friends can join them, and a version of their friend list (social);
--                         a room that is for one guild has a space and that guild's id after its own
--   bucket, party_bucket  where their seat and their party are, with the claims on those (seats)
--   results               set while matches' results wait for them (player_results)
--   location              their entry of lib/location.lua, while they are online (nearby)
--
-- The shard's channel carries lists of changes. Each is one character and a user's id:
--   +  came online     *  others see something else of them     !  their nodes must read their record again
--   -  went offline    ?  their nodes must list their connections
--   $  the database has a change for them; a topic and a space come before the id, which is empty for everybody
-- include: lib/version

local Shard = {}

---@param user string
---@return boolean
function Shard.is_guest(user)
  return string.sub(user, 1, 6) == 'guest:'
end

---@param shard string
---@param changes string[]
function Shard.announce(shard, changes)
  if #changes > 0 then
    Version.publish(shard, { changes = changes })
  end
end

--- Announces a change that concerns both the user's own connections and those who watch the user.
---@param shard string
---@param user string
function Shard.announce_user(shard, user)
  Shard.announce(shard, { '!' .. user, '*' .. user })
end
