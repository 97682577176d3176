-- Times are milliseconds since 1970.

-- A revoked key keeps its row, so a server that has had keys never opens again by itself.
CREATE TABLE api_key (
    id                  VARCHAR(32) PRIMARY KEY,
    key_name            VARCHAR(128) NOT NULL,
    key_role            VARCHAR(16) NOT NULL,
    secret_sha256       VARCHAR(64) NOT NULL,
    requests_per_second INTEGER,
    created_at          BIGINT NOT NULL,
    created_by          VARCHAR NOT NULL,
    revoked_at          BIGINT
);

CREATE TABLE audit_entry (
    id         BIGINT PRIMARY KEY,
    made_at    BIGINT NOT NULL,
    caller     VARCHAR NOT NULL,
    address    VARCHAR NOT NULL,
    act        VARCHAR NOT NULL,
    detail     VARCHAR NOT NULL,
    status     INTEGER NOT NULL,
    request_id VARCHAR NOT NULL
);

CREATE INDEX audit_entry_by_time ON audit_entry (made_at);
