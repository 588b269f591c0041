-- Tells the nodes that watch a guild to read it from the database again.
-- Key: the guild.
-- include: lib/version
-- flags: allow-oom

Version.publish(KEYS[1], {})
