-- +goose Up
-- pending is text that is yet to be indexed.
CREATE TABLE search_entries (
    id      INTEGER PRIMARY KEY,
    kind    TEXT NOT NULL,
    ref     TEXT NOT NULL,
    part    INTEGER NOT NULL,
    pending TEXT NOT NULL,
    UNIQUE (ref, part)
);
CREATE INDEX search_pending ON search_entries (id) WHERE pending <> '';
CREATE VIRTUAL TABLE search_text USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2');
-- +goose StatementBegin
CREATE TRIGGER search_entry_deleted AFTER DELETE ON search_entries BEGIN
    DELETE FROM search_text WHERE rowid = old.id;
END;
-- +goose StatementEnd
