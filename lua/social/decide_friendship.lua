-- The second step of a change between two users: decides it, and changes this user's record, which is the one that
-- counts where the two records differ.
-- Key: the shard of the user with the higher id.
-- Result: decision (state, time, other_name, is_blocked), for the locked user; refusal, if the action was refused.
-- Publishes that the user has changed, and any item for their inbox.
-- include: lib/clock, lib/guard, lib/nonce, lib/request, social/lib/friendship, social/lib/friendship_update
-- include: social/lib/rules
-- flags: allow-oom

---@class Request
---@field deadline integer
---@field facts Facts those of the locked user

-- After the deadline another node may have taken the lock over, and copied this record as it was.
if Clock.ms > Request.deadline then
  return Reply.refuse('unavailable', 'Redis was too slow to make the change; retry with the same nonce')
end

---@param code string
---@param message string
---@param reason string
---@return table
local function refusal(code, message, reason)
  return { code = code, message = message, reason = reason }
end

local UNWELCOME = refusal('forbidden', Reply.UNWELCOME, 'unwelcome')
local OWN_LIST_FULL = refusal('conflict', 'your friend list is full', 'friend_list_full')

--- The state of an account, the actor, that takes over its guest's. Two requests that meet make a friendship.
---@param state string?
---@param actor Facts
---@param target Facts
---@return string?
local function inherit(state, actor, target)
  local given = Request.inherited.state
  if actor.blocks or target.blocks then
    return nil
  elseif not state or given == 'friends' then
    return given
  end
  return (state == given or actor.full.friends or target.full.friends) and state or 'friends'
end

--- The state after the action, and the refusal if there is one. Both states are as the actor's record has them.
---@param action string
---@param state string?
---@param actor Facts
---@param target Facts
---@return string? state
---@return table? refusal
local function apply(action, state, actor, target)
  local befriends = action == 'befriend' or state == 'incoming' and (action == 'request' or action == 'accept')
  if action == 'inherit' then
    return inherit(state, actor, target)
  elseif (actor.blocks or target.blocks) and (action == 'request' or action == 'befriend') then
    local blocked_by_you = refusal('forbidden', 'user: is blocked; unblock them first', 'blocked_by_you')
    return nil, actor.blocks and blocked_by_you or UNWELCOME
  elseif action == 'remove' or action == 'decline' and state == 'incoming' then
    return nil
  elseif befriends and state ~= 'friends' then
    if actor.full.friends then
      return state, OWN_LIST_FULL
    elseif target.full.friends then
      return state, refusal('conflict', 'user: has a full friend list', 'their_friend_list_full')
    end
    return 'friends'
  elseif action == 'decline' or action == 'accept' and state ~= 'friends' then
    return state, refusal('not_found', 'user: has no pending request to you', 'no_such_friend_request')
  elseif action ~= 'request' or state then
    return state
  elseif not target.allows_requests then
    return nil, UNWELCOME
  elseif actor.full.friends then
    return nil, OWN_LIST_FULL
  elseif actor.full.outgoing then
    return nil, refusal('conflict', 'you have too many pending requests', 'friend_requests_full')
  elseif target.full.incoming then
    return nil, refusal('conflict', 'user: has too many pending requests', 'their_friend_requests_full')
  end
  return 'outgoing'
end

local is_repeat, refused = Nonce.recall(), nil
if not is_repeat and not Friendship.apply_block() then
  refused = refusal('conflict', Friendship.TOO_MANY_BLOCKS, 'block_list_full')
end
local old, time = Friendship.read()
local own, others = Friendship.facts(), Request.facts
local is_blocked = own.blocks or others.blocks
-- If Redis had lost the other user's side, their erasure did not find this one, and it must not be copied back.
local began = time and time - (old == 'friends' and 0 or Rules.request_ttl_ms)
local is_erased = began and others.erased_at and began <= others.erased_at
local state = not is_blocked and not is_erased and old or nil
if not is_repeat and not refused then
  if Request.actor == Request.user then
    state, refused = apply(Request.action, state, own, others)
  else
    state, refused = apply(Request.action, Friendship.MIRROR[state], others, own)
    state = Friendship.MIRROR[state]
  end
  if not refused then
    Nonce.record('')
  end
end
if state ~= old and Request.inherited and (state == 'friends') == (Request.inherited.state == 'friends') then
  time = Request.inherited.time
elseif state ~= old then
  time = Clock.ms + (state == 'friends' and 0 or Rules.request_ttl_ms)
end
FriendshipUpdate.write({ state = state, time = time, other_name = others.name, is_blocked = is_blocked })
local decision = { state = Friendship.MIRROR[state], time = time, other_name = own.name, is_blocked = is_blocked }
return Reply.ok({ decision = decision, refusal = refused })
