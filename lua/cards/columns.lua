-- How a shard's cards were stored. Batched.
-- Key: the shard. Result: for each field its name, min, the highest value ever stored, and its initial value.
-- include: lib/batch, lib/guard, cards/lib/card
-- flags: allow-oom

return Batch.each(function(shard)
  local columns = {}
  for name, column in pairs(Card.columns(shard)) do
    columns[#columns + 1] = { name, column.min, column.highest, column.initial }
  end
  return columns
end)
