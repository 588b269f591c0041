-- The reply of a script that read or changed a group.
-- include: lib/clock, lib/request, seats/lib/store

-- A kind notes in `effects` what the node must do after the script.
local Answer = { effects = {} }

---@param group table?
---@return table
function Answer.of(group)
  local effects = next(Answer.effects) and Answer.effects
  if effects then
    -- The next request of a batch must not report them again.
    Answer.effects = {}
  end
  return Reply.ok({ effects = effects, now = Clock.ms }, group and Store.snapshot(group))
end
