-- +goose Up
-- Times are microseconds since 1970. JSON is kept as text, byte for byte, because digests cover it.

CREATE TABLE threads (
    id           TEXT PRIMARY KEY,
    owner        TEXT NOT NULL,
    agent        TEXT NOT NULL,
    input        TEXT NOT NULL,
    title        TEXT NOT NULL,
    model        TEXT NOT NULL,
    mode         TEXT NOT NULL,
    ask_reads    BOOLEAN NOT NULL,
    context_from INTEGER NOT NULL,
    activity     TEXT NOT NULL,
    updated_at   BIGINT NOT NULL
);
CREATE INDEX threads_by_activity ON threads (owner, activity);
CREATE INDEX threads_by_agent ON threads (owner, agent, activity);

CREATE TABLE messages (
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    seq       INTEGER NOT NULL,
    turn      INTEGER NOT NULL,
    run_id    TEXT NOT NULL,
    role      TEXT NOT NULL,
    text      TEXT NOT NULL,
    detail    TEXT NOT NULL,
    PRIMARY KEY (thread_id, seq)
);
CREATE INDEX messages_by_turn ON messages (thread_id, turn, seq);

CREATE TABLE attachments (
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    name      TEXT NOT NULL,
    size      BIGINT NOT NULL,
    content   TEXT NOT NULL,
    PRIMARY KEY (thread_id, name)
);

CREATE TABLE runs (
    id         TEXT PRIMARY KEY,
    owner      TEXT NOT NULL,
    origin     TEXT NOT NULL,
    parent_id  TEXT NOT NULL,
    root_id    TEXT NOT NULL,
    private    BOOLEAN NOT NULL,
    thread_id  TEXT NOT NULL,
    turn       INTEGER NOT NULL,
    kind       TEXT NOT NULL,
    agent      TEXT NOT NULL,
    title      TEXT NOT NULL,
    status     TEXT NOT NULL,
    active     BOOLEAN NOT NULL,
    holder     TEXT NOT NULL,
    epoch      BIGINT NOT NULL,
    wake_at    BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    ended_at   BIGINT NOT NULL
);
CREATE INDEX runs_by_status ON runs (status, id);
CREATE INDEX runs_due ON runs (wake_at) WHERE wake_at <> 0;
CREATE INDEX runs_by_agent ON runs (agent, id, owner, private);
CREATE INDEX runs_by_kind ON runs (kind, id, owner, private);
CREATE INDEX runs_by_root ON runs (root_id) WHERE root_id <> '';
CREATE INDEX open_children ON runs (parent_id) WHERE parent_id <> '' AND (ended_at = 0 OR wake_at <> 0);
CREATE INDEX runs_by_thread ON runs (thread_id, turn, id) WHERE thread_id <> '';
CREATE UNIQUE INDEX one_open_run_a_thread ON runs (thread_id) WHERE thread_id <> '' AND ended_at = 0;

-- Each row lists the events of one write, and seq is the first one's.
CREATE TABLE events (
    run_id      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    seq         INTEGER NOT NULL,
    audited     BOOLEAN NOT NULL,
    list        TEXT NOT NULL,
    PRIMARY KEY (run_id, seq)
);

CREATE TABLE approvals (
    id        TEXT PRIMARY KEY,
    run_id    TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    root_id   TEXT NOT NULL,
    owner     TEXT NOT NULL,
    private   BOOLEAN NOT NULL,
    kind      TEXT NOT NULL,
    tool      TEXT NOT NULL,
    agent     TEXT NOT NULL,
    status    TEXT NOT NULL,
    closed_at BIGINT NOT NULL,
    card      TEXT NOT NULL
);
CREATE INDEX approvals_by_run ON approvals (run_id);
CREATE INDEX approvals_by_root ON approvals (root_id) WHERE root_id <> '';
CREATE INDEX approvals_open ON approvals (id, owner, private, kind, tool, agent) WHERE status = 'open';
CREATE INDEX approvals_open_by_tool ON approvals (tool, id) WHERE status = 'open';
CREATE INDEX approvals_decided ON approvals (closed_at) WHERE status = 'decided';

CREATE TABLE claims (
    name   TEXT PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    value  TEXT NOT NULL,
    undoes TEXT NOT NULL
);
CREATE INDEX claims_by_run ON claims (run_id);
CREATE INDEX claims_by_undone ON claims (undoes) WHERE undoes <> '';

-- waited is in milliseconds.
CREATE TABLE tallies (
    at     BIGINT PRIMARY KEY,
    runs   BIGINT NOT NULL,
    failed BIGINT NOT NULL,
    waited BIGINT NOT NULL
);

CREATE TABLE schedules (
    workflow  TEXT PRIMARY KEY,
    times     TEXT NOT NULL,
    last_tick BIGINT NOT NULL
);

CREATE TABLE grants (
    id         TEXT PRIMARY KEY,
    thread_id  TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    tool       TEXT NOT NULL,
    digest     TEXT NOT NULL,
    granted_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (thread_id, tool)
);

CREATE TABLE prompt_parts (
    scope  TEXT NOT NULL,
    hash   TEXT NOT NULL,
    parent TEXT NOT NULL,
    body   TEXT NOT NULL,
    PRIMARY KEY (scope, hash)
);

CREATE TABLE sessions (
    hash       TEXT PRIMARY KEY,
    code       TEXT NOT NULL UNIQUE,
    owner      TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    ended      BOOLEAN NOT NULL
);
