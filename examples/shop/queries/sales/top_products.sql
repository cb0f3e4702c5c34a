-- The three best-selling products of each category
WITH sold AS (
  SELECT i.product_id, SUM(i.quantity * i.unit_price) AS revenue
  FROM order_items i
  JOIN orders o ON o.id = i.order_id
  WHERE o.status <> 'cancelled'
  GROUP BY i.product_id
), ranked AS (
  SELECT c.name AS category, p.name AS product, sold.revenue,
         RANK() OVER (PARTITION BY c.id ORDER BY sold.revenue DESC) AS place
  FROM sold
  JOIN products p ON p.id = sold.product_id
  JOIN categories c ON c.id = p.category_id
)
SELECT category, product, revenue FROM ranked WHERE place <= 3;
