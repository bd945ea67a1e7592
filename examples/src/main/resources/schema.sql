CREATE TABLE account (name VARCHAR PRIMARY KEY, balance BIGINT NOT NULL, fence BIGINT NOT NULL DEFAULT 0);
INSERT INTO account (name, balance) VALUES ('guest', 100), ('hotel', 100);
