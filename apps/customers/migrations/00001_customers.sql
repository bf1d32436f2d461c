-- +goose Up
-- Each key is its field as searchKey spells it, so matching does not depend on a database's collation.
CREATE TABLE customers (
    id          BIGINT PRIMARY KEY,
    name        TEXT NOT NULL,
    email       TEXT NOT NULL,
    company     TEXT NOT NULL,
    city        TEXT NOT NULL,
    name_key    TEXT NOT NULL,
    email_key   TEXT NOT NULL,
    company_key TEXT NOT NULL,
    city_key    TEXT NOT NULL,
    all_keys    TEXT NOT NULL
);
-- A search reads only this, which is a third of the table's size.
CREATE INDEX customers_searched ON customers (id, all_keys);
CREATE INDEX customers_by_name ON customers (name_key);
CREATE INDEX customers_by_company ON customers (company_key);
CREATE INDEX customers_by_city ON customers (city_key);

-- Ids only grow, so an old approval can never reach a new customer.
CREATE TABLE customer_ids (last_id BIGINT NOT NULL);
INSERT INTO customer_ids (last_id) VALUES (0);

CREATE TABLE customer_selections (
    owner       TEXT NOT NULL,
    customer_id BIGINT NOT NULL REFERENCES customers (id) ON DELETE CASCADE,
    PRIMARY KEY (owner, customer_id)
);
CREATE INDEX customer_selections_by_customer ON customer_selections (customer_id);

-- The result of each tool call that wrote, by its idempotency key.
CREATE TABLE customer_calls (
    call_key TEXT PRIMARY KEY,
    result   TEXT NOT NULL
);
