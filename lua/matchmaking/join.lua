-- Enters a user and their party in a queue. Entering again in the same way changes nothing.
-- Key: the queue's bucket. Result: the entry's snapshot, or on a repeat that of its match's room. Publishes the entry.
-- include: lib/clock, lib/nonce, lib/request, seats/lib/admission, seats/lib/answer, seats/lib/group
-- include: rooms/lib/entrance, rooms/lib/penalty, matchmaking/lib/entry, matchmaking/lib/pool

---@class Request
---@field create table the group's fields, with its `entry`
---@field max_waiting integer

local FULL_RETRY_MS = 5000

---@return table?
local function unless_unpenalized()
  local worst, ends = nil, Clock.ms
  for _, user in ipairs({ Request.joiner, unpack(Request.party_members) }) do
    local own_ends = Penalty.ends(Penalty.offences(user.id))
    if own_ends > ends then
      worst, ends = user, own_ends
    end
  end
  if worst then
    local other = worst ~= Request.joiner and { id = worst.id, name = worst.name } or nil
    local message = (other and other.name or 'you') .. ' declined or left a match, and must wait'
    return Reply.refuse('rate_limited', message, 'penalized', { user = other, retry_after_ms = ends - Clock.ms })
  end
end

---@return table?
local function unless_room_in_queue()
  if redis.call('ZCARD', Pool.waiting) >= Request.max_waiting then
    return Reply.refuse('rate_limited', 'queue: is full', 'queue_full', { retry_after_ms = FULL_RETRY_MS })
  end
end

local own, entry = Group.of(Request.joiner.id), Request.create.entry
if own and not own.entry and Nonce.recall() then
  -- The first attempt has been matched since.
  return Answer.of(own)
end
local waiting = own and own.entry
local is_same = own and waiting and waiting.attributes == entry.attributes
  and (own.host ~= Request.joiner.id or waiting.roles == entry.roles)
-- The queue's own refusals come first, since a player leaves a finished match's room only if there are none.
local refusal = not waiting and (entry.penalty_ms and unless_unpenalized() or unless_room_in_queue())
local early_reply = refusal and not Nonce.recall() and refusal or Admission.precheck(own and is_same and own.id or nil)
if early_reply then
  return early_reply
end
entry.order = Clock.digits(Clock.us)
local group = Group.new(Request.create)
Entrance.release_holds(group)
Admission.admit(group, nil)
return Answer.of(group)
