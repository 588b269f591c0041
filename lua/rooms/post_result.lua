-- The backend finishes a match, even one that has lost its room or timed out. A repeat changes nothing.
-- Key: the bucket. Result: the room's snapshot, if it exists. Publishes the room and its listing; emits room.finished.
-- include: lib/nonce, lib/request, seats/lib/answer, seats/lib/group, seats/lib/store, rooms/lib/match
-- include: rooms/lib/match_record, rooms/lib/result_log
-- flags: allow-oom

---@class Request
---@field group string the room in which the match began
---@field match string
---@field result? string
---@field ranks? string as JSON
---@field stamp? string of the roster against which the node checked the ranks
---@field rated? string a `RatedMatch` of src/features/ratings, as JSON
---@field ratings? string what the webhook is shown of that

local room = Group.load(Request.group)

--- This script takes one result for each match, so a match is rated once.
---@param record table
---@return table? refusal
local function take_ranks(record)
  if Request.ranks and Request.stamp ~= MatchRecord.stamp(record) then
    return Reply.refuse('conflict', "ranks: the match's players have changed meanwhile", 'room_changed')
  end
  record.ranks, record.rated, record.ratings = Request.ranks, Request.rated, Request.ratings
end

---@param own table the room, which is in the match
---@return table?
local function finish_in_room(own)
  local record = MatchRecord.of(own)
  local refusal = take_ranks(record)
  if not refusal then
    ResultLog.add(record, Request.result)
    Match.finish(own, 'finished', Request.result, nil, record)
  end
  return refusal
end

--- For a match that its room has left, or that has outlived its room.
---@return table?
local function finish_by_record()
  local record = MatchRecord.load(Request.match)
  if not record or record.room ~= Request.group then
    if not room then
      return Reply.refuse('not_found', 'there is no such room or match', 'no_such_match')
    end
    return room.finished ~= Request.match
      and Reply.refuse('conflict', 'match: the room is not in that match', 'no_such_match') or nil
  end
  if record.state == 'unassigned' then
    return Reply.refuse('conflict', 'match: was called off before it had a server', 'match_called_off')
  elseif record.state == 'finished' then
    local has_moved_on = room and room.match and not record.late
    return has_moved_on
      and Reply.refuse('conflict', 'match: has its result, and the room is in another', 'match_finished') or nil
  elseif room and room.finished == record.id and not (Request.result or Request.ranks) then
    -- The webhook has heard that the match was finished, and there is nothing to add.
    ResultLog.add(record, Request.result)
    return MatchRecord.close(record, 'finished')
  end
  local refusal = take_ranks(record)
  if refusal then
    return refusal
  elseif room then
    -- Each event of a room has a version of its own.
    Store.commit(room)
  end
  record.late = true
  ResultLog.add(record, Request.result)
  Match.report(record, room, 'finished', Request.result)
end

if Nonce.recall() then
  return Answer.of(room)
end
local refusal = ResultLog.unless_below(1)
if not refusal and room and room.match == Request.match then
  refusal = finish_in_room(room)
elseif not refusal then
  refusal = finish_by_record()
end
if refusal then
  return refusal
end
Nonce.record(Request.group)
return Answer.of(room)
