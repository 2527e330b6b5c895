"""What there is to tell, and the record in the warehouse of what each destination has been told."""

import time
from dataclasses import dataclass
from importlib.resources import files

from bucketwise.warehouse import Warehouse

# Not a dbt model, so that nothing dbt does can empty it.
SENT = "ref('bucketwise', 'ab_stored_ticks').incorporate(path={'identifier': 'ab_stored_deliveries'})"
SENT_COLUMNS = {
    "format_version": "integer",
    "experiment": "text",
    "news_id": "text",
    "destination": "text",
    "sent_at": "integer",
}


@dataclass(frozen=True)
class News:
    experiment: str
    news_id: str
    is_bad: bool
    headline: str
    sentence: str


def read_news(warehouse: Warehouse) -> list[News]:
    query = warehouse.render(files(__package__).joinpath("news.sql").read_text())
    return [News(**row) for row in warehouse.fetch(query).to_pylist()]


class Deliveries:
    """Which news has reached which destination."""

    def __init__(self, warehouse: Warehouse, *, read_only: bool) -> None:
        self.warehouse = warehouse
        self.table = warehouse.render("{{ " + SENT + " }}")
        self.sent: set[tuple[str, ...]] = set()
        if warehouse.render("{{ load_relation(" + SENT + ") or '' }}"):
            rows = warehouse.fetch(f"select experiment, news_id, destination from {self.table}")
            self.sent = {tuple(row.values()) for row in rows.to_pylist()}
        elif not read_only:
            warehouse.fetch(f"create table if not exists {self.table} as {self._select([])}")

    def unsent(self, news: list[News], destination: str) -> list[News]:
        return [item for item in news if (item.experiment, item.news_id, destination) not in self.sent]

    def record(self, news: list[News], destination: str) -> None:
        version, moment = self.warehouse.call("format_version"), time.time_ns() // 1000
        rows = [[version, item.experiment, item.news_id, destination, moment] for item in news]
        self.warehouse.fetch(f"insert into {self.table} {self._select(rows)}")

    def _select(self, rows: list[list[int | str]]) -> str:
        return self.warehouse.call("literal_rows", columns=SENT_COLUMNS, rows=rows)
