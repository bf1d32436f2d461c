-- +goose Up
-- A person's row is never deleted, since runs, threads and decisions refer to its name.
CREATE TABLE people (
    id       TEXT PRIMARY KEY,
    name     TEXT NOT NULL UNIQUE,
    name_key TEXT NOT NULL UNIQUE,
    role     TEXT NOT NULL,
    disabled BOOLEAN NOT NULL,
    subject  TEXT NOT NULL
);
CREATE UNIQUE INDEX people_by_subject ON people (subject) WHERE subject <> '';
INSERT INTO people (id, name, name_key, role, disabled, subject) VALUES ('owner', 'owner', 'owner', 'admin', FALSE, '');

CREATE TABLE tokens (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    owner      TEXT NOT NULL REFERENCES people (name),
    label      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX tokens_by_owner ON tokens (kind, owner, id);

ALTER TABLE sessions ADD COLUMN token_id TEXT NOT NULL DEFAULT '';

-- These let a reader's lists pass over other people's rows without reading them.
CREATE INDEX runs_by_audience ON runs ((CASE WHEN private THEN owner ELSE '' END), id) WHERE parent_id = '';
CREATE INDEX decisions_by_reader ON approvals (closed_at, owner, private) WHERE status = 'decided';
