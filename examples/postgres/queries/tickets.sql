-- name: first_reply
-- Median time to the first reply, by plan
SELECT a.plan, percentile_cont(0.5) WITHIN GROUP (ORDER BY t.first_reply_at - t.opened_at) AS median
FROM support.tickets t
JOIN support.accounts a ON a.id = t.account_id
GROUP BY a.plan;

-- name: backlog
-- Open tickets by the week in which they came in
SELECT date_trunc('week', opened_at) AS week, count(*) AS tickets
FROM support.open_tickets
GROUP BY week
ORDER BY week;
