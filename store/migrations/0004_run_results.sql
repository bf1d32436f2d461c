-- +goose Up
-- What a run that succeeded came to. It is empty for any other, and for one that ended before this column was made.
ALTER TABLE runs ADD COLUMN result TEXT NOT NULL DEFAULT '';
CREATE INDEX runs_by_result ON runs (result, id) WHERE result <> '';
