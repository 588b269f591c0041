-- For scripts that take one JSON object and answer with another, or refuse.
-- Players' own JSON travels inside these as strings: cjson would round its integers and turn [] into {}.

--- Each script and library declares the fields that it reads, in a `---@class Request` of its own.
---@class Request

--- cjson reads null as a value that counts as true.
---@param object table
---@return table
local function drop_nulls(object)
  for key, value in pairs(object) do
    if value == cjson.null then
      object[key] = nil
    elseif type(value) == 'table' then
      drop_nulls(value)
    end
  end
  return object
end

---@param json string
---@return Request
local function decode_request(json)
  local request = cjson.decode(json)
  return string.find(json, 'null', 1, true) and drop_nulls(request) or request
end

local Request = decode_request(ARGV[1])

local Reply = { UNWELCOME = 'user: does not accept this from you' }

---@param answer table
---@param attachment string? text that is ready as it is, and that JSON would have to escape
---@return table
function Reply.ok(answer, attachment)
  return { 1, cjson.encode(answer), attachment }
end

--- Scripts do not roll back, so refuse before changing anything.
---@param code string one of the protocol's error codes
---@param message string
---@param reason string? one of src/protocol/reason.rs; none with the code `unavailable`
---@param details table? the error's `field`, `user` or `retry_after_ms`
---@return table
function Reply.refuse(code, message, reason, details)
  local refusal = details or {}
  refusal.code, refusal.message, refusal.reason = code, message, reason
  return { 0, cjson.encode(refusal) }
end

--- A refusal on account of a member of the caller's room or party.
---@param member table
---@param code string
---@param fault string the message, after their name
---@param reason string
---@return table
function Reply.refuse_because_of(member, code, fault, reason)
  return Reply.refuse(code, member.name .. ' ' .. fault, reason, { user = { id = member.id, name = member.name } })
end

--- One answer for a block and for a privacy setting, so that the caller cannot tell which it was.
---@return table
function Reply.unwelcome()
  return Reply.refuse('forbidden', Reply.UNWELCOME, 'unwelcome')
end

--- Leaves an empty list out, which cjson would write as an object.
---@param items any[]
---@return any[]?
function Reply.list(items)
  return items[1] ~= nil and items or nil
end
