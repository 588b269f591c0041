-- Holds a seat for a user in the first of some rooms that has one, in place of their earlier hold in this bucket.
-- Key: the bucket. Result: held, the room's id, if any.
-- include: lib/clock, lib/nonce, lib/request, seats/lib/store, rooms/lib/room, rooms/lib/vacancy

---@class Request
---@field user string
---@field candidates string[]
---@field seen integer when the candidates fitted the filter
---@field min_free integer
---@field state? string

local earlier = Nonce.recall()
if earlier then
  return Reply.ok({ held = earlier })
end

local user, hold_ms = Request.user, Request.kind_rules.hold_ms
for _, id in ipairs(Request.candidates) do
  local room = Vacancy.open_room(id, user, {}, Request)
  if room then
    Vacancy.release_hold(user, room)
    room.holds = room.holds or {}
    room.holds[user] = Clock.ms + hold_ms
    Store.save(room)
    redis.call('SET', Vacancy.hold_key(user), id, 'PX', hold_ms)
    Nonce.record(id)
    return Reply.ok({ held = id })
  end
end
return Reply.ok({})
