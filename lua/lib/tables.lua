-- Turns lasting data into the rows of SQL tables, and back. Each feature adds its tables here, under their names.
-- A record is the rows that share a key, such as one user's friends. A cell is a string, or false for a null.
-- `read` may also give a boolean for a flag that is set, or a number of at most 14 digits.
--   read    the record's rows, without the key's columns; {} if it does not exist; nil to leave SQL as it is
--   remove  deletes the record from Redis
--   clear   optional; is called in place of `remove` when every record of the partition is about to be removed
--   add     stores whole rows, in order of primary key. Their records have been removed, or were never there.
--   list    calls `found` with the key of each record that is in the Redis key `<partition>:<suffix>`. For a large key
--           it does a part, and gives the next cursor; the first is '0'. `action` is `note` or `remove`.

---@alias Load {was_empty: boolean, guest_ttl_ms: integer, retention_ms: integer}
---@alias Table {
--- read: (fun(partition: string, ...: string): any[][]?),
--- remove: fun(partition: string, ...: string),
--- clear: (fun(partition: string, ...: string))?,
--- add: fun(partition: string, rows: any[][], load: Load),
--- list: (fun(partition: string, suffix: string, found: fun(...: string), cursor: string, action: string): string?)}

---@type table<string, Table>
local Tables = {}
