-- Standard SQL only: H2 and PostgreSQL must both take it. A released migration is never edited.

CREATE TABLE model (
    name         VARCHAR(128) PRIMARY KEY,
    -- The highest number ever given, so that a deleted version's number is not given again.
    last_version INTEGER NOT NULL
);

CREATE TABLE model_version (
    id             UUID PRIMARY KEY,
    model_name     VARCHAR(128) NOT NULL REFERENCES model (name) ON DELETE CASCADE,
    version_number INTEGER NOT NULL,
    settings       VARCHAR NOT NULL,
    staged         BOOLEAN NOT NULL,
    created_at     TIMESTAMP WITH TIME ZONE NOT NULL,
    UNIQUE (model_name, version_number)
);

CREATE TABLE version_file (
    version_id  UUID NOT NULL REFERENCES model_version (id) ON DELETE CASCADE,
    file_number INTEGER NOT NULL,
    name        VARCHAR NOT NULL,
    sha256      VARCHAR(64) NOT NULL,
    size_bytes  BIGINT NOT NULL,
    PRIMARY KEY (version_id, file_number)
);

CREATE INDEX version_file_by_content ON version_file (sha256);

-- It outlives the model, so that a restart does not import a deleted model again.
CREATE TABLE imported_content (
    model_name     VARCHAR(128) NOT NULL,
    -- The number that its folder asked for, or 0.
    version_number INTEGER NOT NULL,
    fingerprint    VARCHAR(64) NOT NULL,
    PRIMARY KEY (model_name, version_number, fingerprint)
);
