-- The largest account of each plan, by monthly recurring revenue
SELECT s.plan, a.name, s.mrr
FROM marts.subscriptions s
JOIN marts.accounts a USING (account_id)
WHERE s.ended_on IS NULL
QUALIFY ROW_NUMBER() OVER (PARTITION BY s.plan ORDER BY s.mrr DESC) = 1;
