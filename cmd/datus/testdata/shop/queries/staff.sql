-- name: payroll
-- Total pay
SELECT SUM(amount) FROM salaries;
