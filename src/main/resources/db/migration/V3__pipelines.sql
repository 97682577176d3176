CREATE TABLE pipeline (
    name       VARCHAR(128) PRIMARY KEY,
    -- JSON, with every parameter filled in, so that a later release's defaults do not change what it reads.
    definition VARCHAR NOT NULL
);

CREATE TABLE pipeline_model (
    pipeline_name VARCHAR(128) NOT NULL REFERENCES pipeline (name) ON DELETE CASCADE,
    model_name    VARCHAR(128) NOT NULL REFERENCES model (name),
    PRIMARY KEY (model_name, pipeline_name)
);
