-- Deletes a place's record.
-- Key: the places. Argument: id. Result: the entry that it had, or nil.
-- include: nearby/lib/places
-- flags: allow-oom

return Places.delete(ARGV[1])
