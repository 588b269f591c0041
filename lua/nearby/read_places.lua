-- Some places' records.
-- Key: the places. Arguments: their ids. Result: a record or nil for each.
-- include: nearby/lib/places
-- flags: allow-oom

return Places.in_force(ARGV)
