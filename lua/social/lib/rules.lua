-- For scripts that act for one user, under the [social] settings.
-- include: lib/request

---@class Rules
---@field max_friends integer
---@field max_blocks integer
---@field max_requests integer
---@field request_ttl_ms integer
---@field inbox_len integer
---@field inbox_ttl_ms integer
---@field offline_window_ms? integer

---@class Request
---@field user string
---@field rules Rules

local Rules = Request.rules
