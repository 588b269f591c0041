-- For scripts that take one JSON object and answer with another, or refuse.
-- Players' own JSON travels inside these as strings: cjson would round its integers and turn [] into {}.

local Request = cjson.decode(ARGV[1])
do
  -- cjson reads null as a value that counts as true.
  local function drop_nulls(object)
    for key, value in pairs(object) do
      if value == cjson.null then
        object[key] = nil
      elseif type(value) == 'table' then
        drop_nulls(value)
      end
    end
  end
  drop_nulls(Request)
end

local Reply = {}

---@param answer table
---@return table
function Reply.ok(answer)
  return { 1, cjson.encode(answer) }
end

--- Scripts do not roll back, so refuse before changing anything.
---@param code string one of the protocol's error codes
---@param message string
---@param retry_after_ms number?
---@return table
function Reply.refuse(code, message, retry_after_ms)
  return { 0, cjson.encode({ code = code, message = message, retry_after_ms = retry_after_ms }) }
end

--- Leaves an empty list out, which cjson would write as an object.
---@param items any[]
---@return any[]?
function Reply.list(items)
  return items[1] ~= nil and items or nil
end
