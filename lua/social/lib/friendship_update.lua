-- Writes one user's record of a friendship, and tells the user of it.
-- include: lib/changes, lib/clock, lib/request, lib/shard, social/lib/friendship, social/lib/inbox
-- include: social/lib/inbox_items, social/lib/profile, social/lib/recipients, social/lib/rules
-- include: offline/lib/missed

---@class Decision
---@field state? 'friends'|'outgoing'|'incoming'|string
---@field time? number
---@field other_name string
---@field is_blocked boolean whether either user blocks the other

local FriendshipUpdate = {}

--- An inbox item is added only when the state changes, so neither a repeat nor a node that takes over adds a second.
---@param decision Decision
function FriendshipUpdate.write(decision)
  local shard, user, other = KEYS[1], Request.user, Request.other
  local state, old = decision.state, Friendship.read()
  if decision.is_blocked then
    InboxItems.remove_from(shard, user, other)
  elseif state ~= old then
    InboxItems.remove_from(shard, user, other, 'friend.')
  end
  if state == old then
    return
  elseif old then
    redis.call('ZREM', Friendship.key(old), other)
  end
  Changes.note(shard, 'relations', user)
  if state then
    redis.call('ZADD', Friendship.key(state), Clock.digits(decision.time or 0), other)
    if state ~= 'friends' then
      redis.call('PEXPIRE', Friendship.key(state), Clock.jitter(Rules.request_ttl_ms))
    end
    if state ~= 'incoming' then
      Profile.keep_name(shard, user, Request.actor == user and Request.actor_name or nil)
    end
  end
  -- In these cases the other user's inbox gets an item with this user's name.
  if state == 'outgoing' or state == 'friends' and old == 'incoming' then
    Recipients.note(shard, user, other)
  end
  local item_type = state == 'incoming' and 'friend.request'
    or state == 'friends' and old == 'outgoing' and 'friend.accepted'
  if item_type then
    Inbox.add(user, cjson.encode({ type = item_type, from = { id = other, name = decision.other_name } }), other)
  end
  if state == 'incoming' and Request.action ~= 'inherit' then
    Missed.note(shard, user, 'friend_request', other, Rules.offline_window_ms)
  end
  if redis.call('EXISTS', shard .. ':user:' .. user) == 1 then
    -- `ties` is the version of the friend list, by which the user's nodes know to read it again.
    redis.call('HSET', shard .. ':user:' .. user, 'ties', Clock.digits(Clock.us))
    Shard.announce_user(shard, user)
  end
end
