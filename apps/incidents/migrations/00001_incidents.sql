-- +goose Up
-- Times are microseconds since 1970, and 0 where there is none.
CREATE TABLE incidents (
    id           BIGINT PRIMARY KEY,
    -- A hash of the sender's groupKey, or empty for an incident from the form.
    group_key    TEXT NOT NULL,
    source       TEXT NOT NULL,
    title        TEXT NOT NULL,
    description  TEXT NOT NULL,
    severity     TEXT NOT NULL,
    status       TEXT NOT NULL,
    assignee     TEXT NOT NULL,
    summary      TEXT NOT NULL,
    run_id       TEXT NOT NULL,
    triage_error TEXT NOT NULL,
    opened_at    BIGINT NOT NULL,
    resolved_at  BIGINT NOT NULL,
    -- True from its resolution until its cards have been withdrawn.
    withdrawing  BOOLEAN NOT NULL
);
CREATE UNIQUE INDEX incidents_open_by_group ON incidents (group_key) WHERE status = 'open' AND group_key <> '';
CREATE INDEX incidents_by_status ON incidents (status, id);
CREATE INDEX incidents_withdrawing ON incidents (id) WHERE withdrawing;

CREATE TABLE incident_ids (last_id BIGINT NOT NULL);
INSERT INTO incident_ids (last_id) VALUES (0);

-- An alert that is first heard of as resolved has the incident 0. It is kept so that its late firing opens nothing.
CREATE TABLE incident_alerts (
    group_key   TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    starts_at   BIGINT NOT NULL,
    incident_id BIGINT NOT NULL,
    status      TEXT NOT NULL,
    ends_at     BIGINT NOT NULL,
    severity    TEXT NOT NULL,
    content     TEXT NOT NULL,
    PRIMARY KEY (group_key, fingerprint, starts_at)
);
CREATE INDEX incident_alerts_by_incident ON incident_alerts (incident_id, status, starts_at);

-- The id of a tool's change is the call's idempotency key.
CREATE TABLE incident_changes (
    id          TEXT PRIMARY KEY,
    incident_id BIGINT NOT NULL REFERENCES incidents (id),
    made_at     BIGINT NOT NULL,
    made_by     TEXT NOT NULL,
    field       TEXT NOT NULL,
    old_value   TEXT NOT NULL,
    new_value   TEXT NOT NULL
);
CREATE INDEX incident_changes_by_incident ON incident_changes (incident_id, made_at);

CREATE TABLE incident_rota (version BIGINT NOT NULL, content TEXT NOT NULL);
INSERT INTO incident_rota (version, content) VALUES (0, '{"shift_days":7}');
