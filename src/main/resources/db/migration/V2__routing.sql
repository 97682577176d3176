-- One row. Every change begins by adding one, which makes writers take turns and tells other servers to look.
CREATE TABLE change_counter (
    revision BIGINT NOT NULL
);

INSERT INTO change_counter (revision) VALUES (0);

-- The counter at the model's last change, so that a server reads again only the models that changed.
ALTER TABLE model ADD COLUMN revision BIGINT DEFAULT 0 NOT NULL;
ALTER TABLE model ADD COLUMN unloaded BOOLEAN DEFAULT FALSE NOT NULL;
ALTER TABLE model ADD COLUMN pinned_version INTEGER;

CREATE TABLE model_alias (
    model_name     VARCHAR(128) NOT NULL REFERENCES model (name) ON DELETE CASCADE,
    name           VARCHAR(64) NOT NULL,
    version_number INTEGER NOT NULL,
    PRIMARY KEY (model_name, name)
);

CREATE TABLE model_canary (
    model_name     VARCHAR(128) PRIMARY KEY REFERENCES model (name) ON DELETE CASCADE,
    version_number INTEGER NOT NULL,
    weight         DOUBLE PRECISION NOT NULL
);

CREATE TABLE model_shadow (
    model_name         VARCHAR(128) PRIMARY KEY REFERENCES model (name) ON DELETE CASCADE,
    version_number     INTEGER NOT NULL,
    copied_share       DOUBLE PRECISION NOT NULL,
    relative_tolerance DOUBLE PRECISION NOT NULL,
    absolute_tolerance DOUBLE PRECISION NOT NULL,
    started_at         TIMESTAMP WITH TIME ZONE NOT NULL
);
