-- name: monthly
-- Revenue by month
SELECT strftime('%Y-%m', ordered_at) AS month, SUM(total) AS revenue
FROM orders
WHERE status <> 'cancelled'
GROUP BY month;
