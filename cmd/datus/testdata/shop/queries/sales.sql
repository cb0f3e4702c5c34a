-- name: monthly
-- Revenue by month
SELECT strftime('%Y-%m', ordered_at) AS month, SUM(total) AS revenue
FROM orders
GROUP BY month;

-- Top products
SELECT product, SUM(quantity) AS sold
FROM order_items
GROUP BY product;
