"""Generated statements: each shape of query, under each consumer, on each kind of data.

A new kind of node adds a shape that reaches it.
"""

import random
from itertools import product
from typing import NamedTuple

SIZES = (0, 10, 1000, 30_000, 200_000, 1_000_000)
INDEXES = ("bare", "indexed")

# Each gives the columns k and v, and v is never NULL. {where} is a condition on s.
JOINED = "sale s JOIN customer c ON c.id = s.customer"
SHAPES = {
    "join": f"SELECT s.id AS k, c.region AS v FROM {JOINED} WHERE {{where}}",
    "chain": f"""SELECT s.id AS k, length(r.name) AS v
        FROM {JOINED} JOIN region r ON r.id = c.region WHERE {{where}}""",
    "left join": """SELECT s.id AS k, coalesce(c.region, 0) AS v
        FROM sale s LEFT JOIN customer c ON c.id = s.customer WHERE {where}""",
    "exists": """SELECT id AS k, region AS v FROM customer c
        WHERE EXISTS (SELECT FROM sale s WHERE s.customer = c.id AND {where})""",
    "few exist": """SELECT id AS k, region AS v FROM customer c
        WHERE id <= 2 AND EXISTS (SELECT FROM sale s WHERE s.shop = c.id AND {where})""",
    "not exists": """SELECT id AS k, shop AS v FROM sale s
        WHERE {where} AND NOT EXISTS (SELECT FROM customer c WHERE c.id = s.customer)""",
    "not in": """SELECT id AS k, shop AS v FROM sale s
        WHERE {where} AND customer NOT IN (SELECT id FROM customer)""",
    "groups": "SELECT customer AS k, sum(total) AS v FROM sale s WHERE {where} GROUP BY 1",
    "joined groups": f"""SELECT c.id AS k, count(*) AS v FROM {JOINED}
        WHERE {{where}} GROUP BY 1 HAVING sum(total) > 100""",
    "distinct count": """SELECT 1 AS k, count(DISTINCT customer) AS v
        FROM sale s WHERE {where}""",
    "grouped view": """SELECT c.id AS k, g.n AS v FROM customer c
        JOIN (SELECT customer, count(*) AS n FROM sale s WHERE {where} GROUP BY 1) g
        ON g.customer = c.id WHERE c.region = 7""",
    "subquery": """SELECT id AS k,
        (SELECT count(*) FROM region r WHERE r.id = s.shop) AS v FROM sale s WHERE {where}""",
    "cte": f"""WITH j AS MATERIALIZED (SELECT s.id, c.region FROM {JOINED} WHERE {{where}})
        SELECT id AS k, region AS v FROM j""",
    "scan": "SELECT id AS k, shop AS v FROM sale s WHERE {where} AND total > 5",
    "sort": "SELECT id AS k, shop AS v FROM sale s WHERE {where} ORDER BY total, id",
    "top": """SELECT * FROM (SELECT id AS k, shop AS v FROM sale s WHERE {where}
        ORDER BY total DESC, id LIMIT 30) top""",
    "distinct on": """SELECT DISTINCT ON (customer) customer AS k, id AS v
        FROM sale s WHERE {where} ORDER BY customer, id DESC""",
    "first ranks": """SELECT * FROM (SELECT id AS k,
        row_number() OVER (PARTITION BY customer ORDER BY id) AS v
        FROM sale s WHERE {where}) ranked WHERE v <= 2""",
    "running sum": """SELECT id AS k,
        sum(total) OVER (PARTITION BY customer ORDER BY id) AS v FROM sale s WHERE {where}""",
    "median": """SELECT customer AS k, percentile_cont(0.5) WITHIN GROUP (ORDER BY shop)::int AS v
        FROM sale s WHERE {where} GROUP BY 1""",
    "band": """SELECT s.id AS k, r.id AS v FROM sale s
        JOIN region r ON s.shop BETWEEN r.id * 2 AND r.id * 2 + 1 WHERE {where}""",
    "neighbours": """SELECT s.id AS k, c.region AS v FROM sale s
        JOIN customer c ON c.id > s.customer AND c.id <= s.customer + 1
        WHERE {where} AND s.id <= 1000""",
    "as of": """SELECT s.id AS k, coalesce((SELECT region FROM customer c
        WHERE c.id <= s.customer ORDER BY c.id DESC LIMIT 1), 0) AS v
        FROM sale s WHERE {where} AND s.id <= 1000""",
    "calendar": """SELECT r.id AS k, (SELECT count(*) FROM sale s
        WHERE {where} AND s.id >= r.id * 50 AND s.id < r.id * 50 + 50) AS v FROM region r""",
    "except": """SELECT customer AS k, 1 AS v FROM sale s WHERE {where}
        EXCEPT SELECT id, 1 FROM customer WHERE region = 7""",
}
CONDITIONS = {
    "all": "true",
    "range": "s.id <= 300",
    "value": "s.shop = 3",
    "guess": "s.id % 2 = 1 AND s.note LIKE '%a%'",
}
# Each gives the same rows, whichever rows of {query} come first.
CONSUMERS = {
    "all rows": "SELECT count(*), sum(v) FROM ({query} OFFSET 0) q",
    "first row": "SELECT count(v) FROM ({query} LIMIT 1) q",
    "page": "SELECT * FROM ({query}) q ORDER BY k LIMIT 20",
    "searched": """SELECT count(*) FROM region sought WHERE sought.id = 1
        AND EXISTS (SELECT FROM ({query} OFFSET 0) q WHERE q.v >= sought.id)""",
    "low keys": """SELECT count(*), sum(v) FROM customer low
        JOIN ({query} OFFSET 0) q ON q.k = low.id WHERE low.id <= 20""",
    "cursor": "DECLARE c NO SCROLL CURSOR FOR {query}; MOVE 20 c",
    "function": """DO $$ DECLARE first record; BEGIN
        FOR n IN 1..8 LOOP SELECT * INTO first FROM ({query}) q; END LOOP; END $$""",
    "lateral": """SELECT sum(n) FROM generate_series(1, 8) outer_row,
        LATERAL (SELECT count(v) AS n FROM ({query} OFFSET 0) q) l""",
}
TABLES = "(SELECT oid FROM pg_class WHERE relnamespace = current_schema::regnamespace)"
# These follow an ANALYZE.
STATISTICS = {
    "fresh": "",
    "missing": f"""DELETE FROM pg_statistic WHERE starelid IN {TABLES};
        UPDATE pg_class SET reltuples = -1, relpages = 0 WHERE oid IN {TABLES}""",
    "too high": f"UPDATE pg_class SET reltuples = reltuples * 100 WHERE oid IN {TABLES}",
    "too low": f"UPDATE pg_class SET reltuples = reltuples / 100 WHERE oid IN {TABLES}",
}


class Case(NamedTuple):
    size: int
    indexes: str
    statistics: str
    shape: str
    condition: str
    consumer: str

    @property
    def name(self) -> str:
        return "/".join(map(str, self))

    @property
    def schema(self) -> str:
        return f"{self.indexes}_{self.size}"

    @property
    def sql(self) -> str:
        where = CONDITIONS[self.condition]
        if self.consumer == "lateral":
            where += " AND s.customer = outer_row"
        query = SHAPES[self.shape].format(where=where)
        return CONSUMERS[self.consumer].format(query=query)


def sample(sizes: list[int], count: int) -> list[Case]:
    """Always the same cases, ordered so that those on the same data come together."""
    choices = product(sizes, INDEXES, STATISTICS, SHAPES, CONDITIONS, CONSUMERS)
    cases = [Case(*choice) for choice in choices]
    random.Random(0).shuffle(cases)
    return sorted(cases[:count])
