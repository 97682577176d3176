-- Every file that was ever to be stored, from before it is in place. No other file is ever collected.
CREATE TABLE stored_file (
    sha256           VARCHAR(64) PRIMARY KEY,
    -- When it was first seen with neither a version nor a claim.
    unused_since     TIMESTAMP WITH TIME ZONE,
    -- When a server began to delete it.
    collecting_since TIMESTAMP WITH TIME ZONE
);

INSERT INTO stored_file (sha256) SELECT DISTINCT sha256 FROM version_file;

-- The files of uploads that are being stored.
CREATE TABLE file_claim (
    upload_id  UUID NOT NULL,
    sha256     VARCHAR(64) NOT NULL,
    claimed_at TIMESTAMP WITH TIME ZONE NOT NULL,
    PRIMARY KEY (upload_id, sha256)
);

CREATE INDEX file_claim_by_content ON file_claim (sha256);
