-- name: monthly
-- Revenue by month and channel
SELECT strftime('%Y-%m', day) AS month, channel, SUM(revenue) AS revenue
FROM daily_sales
GROUP BY month, channel
ORDER BY month;

-- name: by_country
-- Revenue by the customer's country
SELECT c.country, SUM(o.total) AS revenue
FROM orders o
JOIN customers c ON c.id = o.customer_id
WHERE o.status <> 'cancelled'
GROUP BY c.country
ORDER BY revenue DESC;

-- name: refund_reasons
-- Refunds by reason since a given day
SELECT reason, COUNT(*) AS refunds, SUM(amount) AS amount
FROM order_refunds
WHERE refunded_at >= :since
GROUP BY reason;
