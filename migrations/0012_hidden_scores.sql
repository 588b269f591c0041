-- A banned user's scores are kept, and are in no ranking.

ALTER TABLE scores ADD COLUMN is_hidden BIGINT;
