-- Load into a database named helpdesk: psql helpdesk -f schema.sql
CREATE SCHEMA support;
CREATE SCHEMA billing;

CREATE TABLE support.accounts (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text NOT NULL,
  plan text NOT NULL DEFAULT 'free',
  contact_email text NOT NULL UNIQUE
);
COMMENT ON TABLE support.accounts IS 'Companies that use the product';
COMMENT ON COLUMN support.accounts.plan IS 'free, team or enterprise';

CREATE TABLE support.tickets (
  id bigint NOT NULL,
  account_id bigint NOT NULL REFERENCES support.accounts (id),
  opened_at timestamptz NOT NULL,
  first_reply_at timestamptz,
  closed_at timestamptz,
  subject text NOT NULL,
  PRIMARY KEY (id, opened_at)
) PARTITION BY RANGE (opened_at);
COMMENT ON TABLE support.tickets IS 'One row per request for help';
CREATE TABLE support.tickets_2026 PARTITION OF support.tickets FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
CREATE TABLE support.tickets_2027 PARTITION OF support.tickets FOR VALUES FROM ('2027-01-01') TO ('2028-01-01');

CREATE VIEW support.open_tickets AS
SELECT id, account_id, opened_at, subject FROM support.tickets WHERE closed_at IS NULL;

CREATE TABLE billing.invoices (
  id bigint PRIMARY KEY,
  account_id bigint NOT NULL REFERENCES support.accounts (id),
  amount numeric(10, 2) NOT NULL
);

INSERT INTO support.accounts (name, plan, contact_email) VALUES ('Example Ltd', 'team', 'it@ltd.example');
INSERT INTO support.tickets VALUES (1, 1, '2026-05-04 08:00Z', '2026-05-04 08:40Z', NULL, 'Export is slow');
