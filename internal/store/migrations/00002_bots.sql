-- +goose Up
CREATE TABLE repositories (
    id            TEXT PRIMARY KEY,
    forge_url     TEXT NOT NULL,
    forge_kind    TEXT NOT NULL,
    forge_id      BIGINT NOT NULL,
    path          TEXT NOT NULL,
    installation  BIGINT NOT NULL,
    served_since  BIGINT NOT NULL DEFAULT 0,
    removed       BIGINT NOT NULL DEFAULT 0,
    caught_up     BIGINT NOT NULL DEFAULT 0,
    catching_up   BIGINT NOT NULL DEFAULT 0,
    next_turn     BIGINT NOT NULL DEFAULT 0,
    review_turn   BIGINT NOT NULL DEFAULT 0,
    autonomy      TEXT NOT NULL DEFAULT '',
    autonomy_by   TEXT NOT NULL DEFAULT ''
);

CREATE TABLE requests (
    repository_id TEXT NOT NULL REFERENCES repositories (id) ON DELETE CASCADE,
    number        BIGINT NOT NULL,
    seen          TEXT NOT NULL DEFAULT '',
    paused        BOOLEAN NOT NULL DEFAULT FALSE,
    commanded     BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (repository_id, number)
);

-- due is when a queued run was offered, when a deferred one will be, and when a running one's lease ends.
CREATE TABLE runs (
    id            TEXT PRIMARY KEY,
    repository_id TEXT NOT NULL REFERENCES repositories (id) ON DELETE CASCADE,
    kind          TEXT NOT NULL,
    number        BIGINT NOT NULL,
    cause         TEXT NOT NULL,
    lane          TEXT NOT NULL,
    state         TEXT NOT NULL,
    due           BIGINT NOT NULL,
    created       BIGINT NOT NULL,
    started       BIGINT NOT NULL DEFAULT 0,
    finished      BIGINT NOT NULL DEFAULT 0,
    attempt       INTEGER NOT NULL DEFAULT 0,
    failures      INTEGER NOT NULL DEFAULT 0,
    interruptions INTEGER NOT NULL DEFAULT 0,
    has_turn      BOOLEAN NOT NULL DEFAULT FALSE,
    is_counted    BOOLEAN NOT NULL DEFAULT FALSE,
    cost          DOUBLE PRECISION NOT NULL DEFAULT 0,
    tokens        BIGINT NOT NULL DEFAULT 0,
    author        TEXT NOT NULL,
    title         TEXT NOT NULL DEFAULT '',
    reason        TEXT NOT NULL DEFAULT '',
    task          TEXT NOT NULL,
    stages        TEXT NOT NULL DEFAULT '[]',
    result        TEXT NOT NULL DEFAULT '',
    UNIQUE (repository_id, kind, number, cause)
);
CREATE INDEX runs_by_state ON runs (state, due);
CREATE INDEX runs_by_repository ON runs (repository_id, id);
CREATE INDEX runs_listed_by_state ON runs (state, id);
CREATE INDEX runs_listed_by_kind ON runs (kind, id);
CREATE UNIQUE INDEX one_run_in_a_lane ON runs (repository_id, lane) WHERE state = 'running';

CREATE TABLE actions (
    id            TEXT PRIMARY KEY,
    run_id        TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    position      INTEGER NOT NULL,
    repository_id TEXT NOT NULL,
    number        BIGINT NOT NULL,
    type          TEXT NOT NULL,
    state         TEXT NOT NULL,
    created       BIGINT NOT NULL,
    decided       BIGINT NOT NULL,
    decided_by    TEXT NOT NULL DEFAULT '',
    suspect       BOOLEAN NOT NULL,
    title         TEXT NOT NULL,
    reason        TEXT NOT NULL DEFAULT '',
    proposal      TEXT NOT NULL,
    unedited      TEXT NOT NULL DEFAULT ''
);
CREATE INDEX actions_by_run ON actions (run_id DESC, position);
CREATE INDEX actions_listed_by_state ON actions (state, run_id DESC, position);
CREATE INDEX actions_by_state ON actions (state, repository_id, number);

CREATE TABLE allowances (
    name    TEXT PRIMARY KEY,
    used    DOUBLE PRECISION NOT NULL,
    expires BIGINT NOT NULL
);

-- Sums for each day, which outlast the runs and actions that they count.
CREATE TABLE tallies (
    day           TEXT NOT NULL,
    repository_id TEXT NOT NULL REFERENCES repositories (id) ON DELETE CASCADE,
    subject       TEXT NOT NULL,
    outcome       TEXT NOT NULL,
    count         BIGINT NOT NULL,
    cost          DOUBLE PRECISION NOT NULL,
    tokens        BIGINT NOT NULL,
    millis        BIGINT NOT NULL,
    PRIMARY KEY (day, subject, outcome, repository_id)
);
CREATE INDEX tallies_to_sum ON tallies (day, subject, outcome, repository_id, count, cost, tokens, millis);

CREATE TABLE credentials (
    id      TEXT PRIMARY KEY,
    digest  TEXT NOT NULL UNIQUE,
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    access  TEXT NOT NULL,
    created BIGINT NOT NULL,
    expires BIGINT NOT NULL
);
