-- Notes records as changed.
-- Key: their partition. Arguments: their names.
-- include: lib/changes
-- flags: allow-oom

for _, name in ipairs(ARGV) do
  Changes.note(KEYS[1], name)
end
