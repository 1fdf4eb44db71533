-- +goose Up
CREATE TABLE indexes (
    repository_id TEXT PRIMARY KEY REFERENCES repositories (id) ON DELETE CASCADE,
    revision      BIGINT NOT NULL,
    stamp         TEXT NOT NULL,
    last_removal  BIGINT NOT NULL DEFAULT 0,
    issues_cursor BIGINT NOT NULL DEFAULT 0,
    issues_synced BOOLEAN NOT NULL DEFAULT FALSE,
    files_target  TEXT NOT NULL DEFAULT '',
    files_commit  TEXT
);

CREATE TABLE index_revisions (
    repository_id TEXT NOT NULL REFERENCES repositories (id) ON DELETE CASCADE,
    revision      BIGINT NOT NULL,
    stamp         TEXT NOT NULL,
    PRIMARY KEY (repository_id, revision)
);

-- The long columns come last, so that SQLite can read the others without them.
CREATE TABLE indexed_issues (
    repository_id TEXT NOT NULL REFERENCES repositories (id) ON DELETE CASCADE,
    number        BIGINT NOT NULL,
    revision      BIGINT NOT NULL,
    removed       BOOLEAN NOT NULL,
    updated       BIGINT NOT NULL,
    created       BIGINT NOT NULL DEFAULT 0,
    is_open       BOOLEAN NOT NULL DEFAULT FALSE,
    labels        TEXT NOT NULL DEFAULT '',
    vector_model  TEXT NOT NULL DEFAULT '',
    vector        BYTEA,
    title         TEXT NOT NULL DEFAULT '',
    body          TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (repository_id, number)
);
CREATE INDEX indexed_issues_by_revision ON indexed_issues (repository_id, revision);
CREATE INDEX indexed_issues_by_model ON indexed_issues (repository_id, removed, vector_model, number);

CREATE TABLE indexed_requests (
    repository_id TEXT NOT NULL REFERENCES repositories (id) ON DELETE CASCADE,
    number        BIGINT NOT NULL,
    revision      BIGINT NOT NULL,
    updated       BIGINT NOT NULL,
    is_open       BOOLEAN NOT NULL,
    title         TEXT NOT NULL,
    body          TEXT NOT NULL,
    PRIMARY KEY (repository_id, number)
);
CREATE INDEX indexed_requests_by_revision ON indexed_requests (repository_id, revision);

CREATE TABLE indexed_files (
    repository_id TEXT NOT NULL REFERENCES repositories (id) ON DELETE CASCADE,
    path          TEXT NOT NULL,
    revision      BIGINT NOT NULL,
    blob_id       TEXT NOT NULL,
    size          BIGINT NOT NULL,
    content       TEXT NOT NULL,
    PRIMARY KEY (repository_id, path)
);
CREATE INDEX indexed_files_by_revision ON indexed_files (repository_id, revision);

CREATE TABLE code_owners (
    repository_id TEXT PRIMARY KEY REFERENCES repositories (id) ON DELETE CASCADE,
    forge_kind    TEXT NOT NULL,
    content       TEXT NOT NULL
);
