-- What differs between kinds of group. The other libraries here call these hooks, and a kind's own library sets them.
-- A script in lua/seats/shared is not run by itself: each kind has a script that includes the kind and then that one.
-- For ops on an existing group, a kind also sets `words`, with which refusals name the group and its host.

local function nothing() end

---@class Kind
--- Loading and storing.
---@field after_load fun(group: table)
---@field listing fun(group: table): string? the `listing`, if it must be stored; it may update the group's own fields
---@field after_store fun(group: table, listing: string?) updates the kind's indexes
---@field forget fun(id: string) takes a group that has gone out of the kind's indexes
---@field last_fields fun(id: string): string? as JSON, what the kind has kept of how a group ended
--- Timing.
---@field next_due fun(group: table): number? when `expire` next has work to do
---@field grace_ms fun(group: table): number? how long a disconnected member keeps a seat, if not rules.grace_ms
---@field keeps_seat fun(group: table, member: table): boolean? whether the seat outlasts the grace time for now
---@field replaces_absent_host fun(group: table): boolean?
--- Losing members.
---@field vacate fun(group: table, user: string, reason: string) frees a seat; `commit` follows
---@field commit fun(group: table) commits a group that may have lost members, or ends it
--- Sweeping.
---@field expire fun(group: table, woke: number): boolean? acts on the kind's deadlines; true if `commit` must follow
---@field renew fun(group: table) called at each renewal
---@field sweep_bucket fun(): boolean? work that belongs to no group; true if more is due
---@field release_if_empty fun(): boolean whether the bucket holds nothing, and then drops the kind's own keys
--- Joining and acting.
---@field refuse_second_seat fun(group: table?, party_member: table?): table
---@field note_second_node fun(group: table): boolean? two nodes hold one seat; true if `commit` must follow
---@field note_move fun() a draining node has sent a member to another node
---@field owns fun(group: table): boolean whether the op may act on this group, since kinds can share a bucket
local Kind = {
  after_load = nothing, listing = nothing, after_store = nothing, forget = nothing, next_due = nothing,
  grace_ms = nothing, keeps_seat = nothing, replaces_absent_host = nothing, expire = nothing, renew = nothing,
  sweep_bucket = nothing, last_fields = nothing, note_second_node = nothing, note_move = nothing,
}
