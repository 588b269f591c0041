-- The version of a guild's last publish.
-- Key: the guild.
-- include: lib/version
-- flags: allow-oom

return Version.of(KEYS[1])
