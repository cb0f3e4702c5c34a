CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  email TEXT
);

CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  ordered_at DATE NOT NULL,
  status TEXT NOT NULL DEFAULT 'open', -- open, paid or cancelled
  total NUMERIC NOT NULL
);
