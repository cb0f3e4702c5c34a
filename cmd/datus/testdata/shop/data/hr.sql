CREATE TABLE employees (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE salaries (employee_id INTEGER REFERENCES employees (id), amount NUMERIC);
