CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  email TEXT UNIQUE
);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  ordered_at DATE NOT NULL,
  total NUMERIC NOT NULL
);
CREATE TABLE order_items (
  order_id INTEGER NOT NULL REFERENCES orders (id),
  product TEXT NOT NULL,
  quantity INTEGER NOT NULL DEFAULT 1
);
CREATE TABLE order_audit (order_id INTEGER, note TEXT);

INSERT INTO customers VALUES (2, 'Customer Two', 'two@example.com'), (1, 'Customer One', 'one@example.com');
INSERT INTO orders VALUES (1, 1, '2026-01-05', 40), (2, 2, '2026-02-11', 25);
