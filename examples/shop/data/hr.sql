CREATE TABLE departments (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE
);

CREATE TABLE employees (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  email TEXT NOT NULL,
  iban TEXT,
  department_id INTEGER NOT NULL REFERENCES departments (id),
  hired_on DATE NOT NULL,
  left_on DATE -- NULL while employed
);

CREATE TABLE salaries (
  employee_id INTEGER NOT NULL REFERENCES employees (id),
  valid_from DATE NOT NULL,
  valid_to DATE, -- NULL for the current salary
  yearly_gross NUMERIC NOT NULL, -- EUR
  PRIMARY KEY (employee_id, valid_from)
);
