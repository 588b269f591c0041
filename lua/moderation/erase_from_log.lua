-- One step of taking an erased user out of the moderators' log: their name, their messages, and the reasons that were
-- given by them or about them.
-- Key: the moderators' log. Result: as Rewrite.step.
-- include: lib/guard, lib/request, lib/rewrite
-- flags: allow-oom

---@class Request
---@field needle string text that every entry with the user's id contains

local user = Request.user

---@param entry table
---@return boolean changed
local function scrub(entry)
  local changed = false
  ---@param object table
  ---@param field string
  ---@param value string?
  local function set(object, field, value)
    changed, object[field] = changed or object[field] ~= value, value
  end
  ---@param named table?
  ---@return boolean is_theirs
  local function rename(named)
    if named and named.id == user then
      set(named, 'name', 'Erased')
      return true
    end
    return false
  end

  local is_by, is_about = rename(entry.by), rename(entry.subject)
  if is_by or is_about or entry.user == user then
    set(entry, 'reason', nil)
  end
  if entry.message and rename(entry.message.from) then
    set(entry.message, 'text', nil)
  end
  for _, named in ipairs(entry.between or {}) do
    rename(named)
  end
  return changed
end

return Rewrite.step(KEYS[1], function(id, body)
  local entry = string.find(body, Request.needle, 1, true) and cjson.decode(body)
  if not entry or not scrub(entry) then
    return body
  end
  Changes.note(KEYS[1], 'moderation_log', string.match(id, '^%d+'))
  return cjson.encode(entry)
end)
