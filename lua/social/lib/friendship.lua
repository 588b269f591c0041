-- One user's record of what another user is to them: 'friends', 'outgoing', 'incoming' or nil.
--   <shard>:friends:<id>    ZSet: friend -> since when
--   <shard>:outgoing:<id>   ZSet: whom the user has asked -> when the request ends
--   <shard>:incoming:<id>   ZSet: who has asked the user -> when the request ends
--   <shard>:blocks:<id>     ZSet: whom the user blocks -> since when
--   <shard>:locks:<id>      ZSet: the other user of each change that has locked this user -> the change's deadline
-- A change takes three scripts: lock_friendship for the user with the lower id, decide_friendship for the other user,
-- and copy_friendship for the locked user again. In each, Request.user is the user in whose shard it runs.
-- include: lib/changes, lib/clock, lib/request, lib/shard, lib/user_name, presence/lib/privacy, social/lib/profile
-- include: social/lib/rules

---@class Request
---@field other string
---@field action 'request'|'accept'|'decline'|'remove'|'block'|'befriend'|'settle'|'inherit'
---@field actor string the one of the two users who takes the action
---@field actor_name? string
---@field inherited? {state: string, time: integer} for `inherit`, as the guest's record has it
---@field job string the job that serves as the lock

---@class Facts
---@field name string
---@field blocks boolean
---@field allows_requests boolean
---@field full {friends: boolean, outgoing: boolean, incoming: boolean}
---@field erased_at? number

local Friendship = {
  STATES = { 'friends', 'outgoing', 'incoming' },
  -- Each state as the other user's record has it.
  MIRROR = { friends = 'friends', outgoing = 'incoming', incoming = 'outgoing' },
  TOO_MANY_BLOCKS = 'you have blocked too many users',
  locks = KEYS[1] .. ':locks:' .. Request.user,
}

---@param list string
---@return string
function Friendship.key(list)
  return KEYS[1] .. ':' .. list .. ':' .. Request.user
end

function Friendship.drop_expired_requests()
  redis.call('ZREMRANGEBYSCORE', Friendship.key('outgoing'), '-inf', Clock.ms)
  redis.call('ZREMRANGEBYSCORE', Friendship.key('incoming'), '-inf', Clock.ms)
end

---@return string? state
---@return number? time since when they are friends, or when the request ends
function Friendship.read()
  Friendship.drop_expired_requests()
  for _, state in ipairs(Friendship.STATES) do
    local time = redis.call('ZSCORE', Friendship.key(state), Request.other)
    if time then
      return state, tonumber(time)
    end
  end
end

--- What the decision needs to know of this user. Changes under way count against the caps, so no race exceeds one.
---@return Facts
function Friendship.facts()
  local shard, user = KEYS[1], Request.user
  local under_way, full = redis.call('ZCOUNT', Friendship.locks, Clock.ms, '+inf'), {}
  for _, state in ipairs(Friendship.STATES) do
    local most = state == 'friends' and Rules.max_friends or Rules.max_requests
    full[state] = redis.call('ZCARD', Friendship.key(state)) + under_way >= most
  end
  return {
    name = Request.actor == user and Request.actor_name or UserName.of(shard, user),
    blocks = redis.call('ZSCORE', Friendship.key('blocks'), Request.other) ~= false,
    allows_requests = Privacy.allows(shard, user, Request.other, 'requests'),
    full = full,
  }
end

--- If the action is this user's block of the other, stores the block. False if the user has too many blocks.
---@return boolean
function Friendship.apply_block()
  local key = Friendship.key('blocks')
  if Request.action ~= 'block' or Request.actor ~= Request.user or redis.call('ZSCORE', key, Request.other) then
    return true
  elseif redis.call('ZCARD', key) >= Rules.max_blocks then
    return false
  end
  redis.call('ZADD', key, Clock.ms, Request.other)
  Changes.note(KEYS[1], 'relations', Request.user)
  redis.call('ZREM', Friendship.key('whispered'), Request.other)
  Profile.keep_name(KEYS[1], Request.user, Request.actor_name)
  Shard.announce_user(KEYS[1], Request.user)
  return true
end
