-- name: headcount
-- Current headcount by department
SELECT d.name AS department, COUNT(*) AS people
FROM employees e
JOIN departments d ON d.id = e.department_id
WHERE e.left_on IS NULL
GROUP BY d.name;

-- name: average_pay
-- Average current pay, for departments of five or more
SELECT d.name AS department, AVG(s.yearly_gross) AS average_pay
FROM salaries s
JOIN employees e ON e.id = s.employee_id
JOIN departments d ON d.id = e.department_id
WHERE s.valid_to IS NULL AND e.left_on IS NULL
GROUP BY d.name
HAVING COUNT(*) >= 5;
