-- +goose Up
-- News on its way to one channel. due_at is 0 once delivery has been given up.
CREATE TABLE outbox (
    id         TEXT PRIMARY KEY,
    channel    TEXT NOT NULL,
    card_id    TEXT NOT NULL,
    run_id     TEXT NOT NULL,
    text       TEXT NOT NULL,
    attempts   INTEGER NOT NULL,
    error      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    due_at     BIGINT NOT NULL
);
CREATE INDEX outbox_due ON outbox (channel, due_at);

-- What the audit said of a run when retention deleted it.
CREATE TABLE audit_records (
    run_id   TEXT PRIMARY KEY,
    ended_at BIGINT NOT NULL,
    entries  TEXT NOT NULL
);

CREATE INDEX runs_by_end ON runs (ended_at) WHERE ended_at <> 0;
CREATE INDEX approvals_by_closing ON approvals (closed_at) WHERE closed_at <> 0;
