-- Schedules an errand, or moves it.
-- Key: a shard of users. Arguments: the errand, delay_ms. Result: when it is due.

local due = Clock.ms + ARGV[2]
Errand.add(KEYS[1], ARGV[1], due)
return due
