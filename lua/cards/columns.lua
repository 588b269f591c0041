-- How a shard's cards were stored. Batched.
-- Key: the shard. Result: for each field its name, min, bits and the highest value ever stored.

return Batch.each(function(shard)
  local columns = {}
  for name, column in pairs(Card.columns(shard)) do
    columns[#columns + 1] = { name, column.min, column.bits, column.highest }
  end
  return columns
end)
