---@meta
-- What Redis gives a script, for the type checker.

---@type string[]
KEYS = {}

---@type string[]
ARGV = {}

redis = {}

---@param command string
---@param ... string|number
---@return any
function redis.call(command, ...) end

--- Returns `{ err = message }` where `call` would raise an error.
---@param command string
---@param ... string|number
---@return any
function redis.pcall(command, ...) end

--- Whether the caller's ACL allows the command. Raises an error for one that does not exist.
---@param command string
---@param ... string
---@return boolean
function redis.acl_check_cmd(command, ...) end

---@param message string
---@return { err: string }
function redis.error_reply(message) end

---@param message string
---@return { ok: string }
function redis.status_reply(message) end

---@param text string
---@return string
function redis.sha1hex(text) end

---@type { null: lightuserdata, encode: (fun(value: any): string), decode: (fun(json: string): any) }
cjson = ...

---@type { pack: (fun(format: string, ...: any): string), unpack: (fun(format: string, bytes: string): any) }
struct = ...
