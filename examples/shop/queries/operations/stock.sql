-- Products to reorder
-- The supplier's lead time says how urgent each is.
SELECT p.sku, w.city, l.on_hand, l.reorder_point, s.name AS supplier, s.lead_time_days
FROM stock_levels l
JOIN products p ON p.id = l.product_id
JOIN suppliers s ON s.id = p.supplier_id
JOIN warehouses w ON w.id = l.warehouse_id
WHERE l.on_hand < l.reorder_point;

-- Stock value by warehouse
SELECT w.city, SUM(l.on_hand * p.list_price) AS value
FROM stock_levels l
JOIN products p ON p.id = l.product_id
JOIN warehouses w ON w.id = l.warehouse_id
GROUP BY w.city;
