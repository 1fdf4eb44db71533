-- +goose Up
CREATE TABLE drafts (
    subject  TEXT NOT NULL,
    kind     TEXT NOT NULL,
    name     TEXT NOT NULL,
    updated  BIGINT NOT NULL,
    content  TEXT NOT NULL,
    PRIMARY KEY (subject, kind, name)
);
