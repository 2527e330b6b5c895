from types import SimpleNamespace

import pytest

from runs.shop import DEFINITIONS, Shop


@pytest.fixture(scope="session")
def history(tmp_path_factory):
    """The shop's warehouse after the runs of 10 and 15 March, with the rows of the 16th loaded."""
    shop = Shop(tmp_path_factory.mktemp("shop"))
    shop.arrive(16)
    days = {}
    for day in 10, 15, 15, 16:  # The second on the 15th drops the rows that the frozen experiment had.
        order = list(shop.run_on(day).statuses)
        days[day] = SimpleNamespace(warehouse=shop.database.read_bytes(), seen=shop.seen())
    assert shop.status("finished") == "frozen"
    return SimpleNamespace(
        shop=shop, days=days, order=order, frozen=shop.numbers("finished"), live=shop.numbers("live")
    )


@pytest.fixture
def shop(history):
    """The shop on 15 March, when `finished` is frozen and `live` is not."""
    shop = history.shop
    definitions = shop.path / "models/definitions.yml"
    before = definitions.read_text()
    shop.database.write_bytes(history.days[15].warehouse)
    yield shop
    if definitions.read_text() != before:
        shop.define(**DEFINITIONS)
