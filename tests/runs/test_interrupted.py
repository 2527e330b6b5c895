"""Readers see whole results whatever part of a run happens, and the next run repairs the rest."""

import pytest

from runs.killing import STEPS, kill_in
from runs.shop import assert_same, march


@pytest.mark.long
@pytest.mark.parametrize("first", range(3))
def test_a_kill_in_each_model(shop, history, first):
    """Every third model is killed in turn. Those runs would have frozen one experiment and advanced the other."""
    shop.database.write_bytes(history.days[10].warehouse)
    before = [shop.numbers(name) for name in ("finished", "live")]
    for model in sorted(STEPS, key=history.order.index)[first::3]:
        kill_in(shop, model, ab_now=march(15))
        for name, numbers in zip(("finished", "live"), before, strict=True):
            assert_same(shop.numbers(name), numbers)
    if first == 0:
        kill_in(shop, "ab_results", ab_now=march(15))
        assert_same(shop.seen(), history.days[15].seen)
    shop.run_on(16)
    assert_same(shop.seen(), history.days[16].seen)


def test_subsets_publish_nothing_partial(shop, history):
    live = shop.numbers("live")
    for arguments in [
        ["--empty"],
        ["--empty", "--full-refresh"],
        ["--select", "+ab_units"],
        ["--select", "ab_bucket_sums+"],
        ["--exclude", "ab_ledger"],
        ["--exclude", "ab_statistics"],
    ]:
        shop.dbt("run", *arguments, ab_now=march(16), ab_rebuild="all")
        assert_same(shop.numbers("finished"), history.frozen)
        assert_same(shop.numbers("live"), live)
    shop.run_on(16)
    assert_same(shop.seen(), history.days[16].seen)


def test_models_may_run_one_invocation_at_a_time(shop, history):
    for model in sorted(STEPS, key=history.order.index):
        shop.run_on(16, "--select", model)
    assert_same(shop.seen(), history.days[16].seen)


def test_retry_finishes_a_failed_run(shop, history, monkeypatch):
    with monkeypatch.context() as broken:
        broken.delattr("bucketwise.__version__")
        assert shop.dbt("run", "--write-json", ab_now=march(16)).statuses["ab_statistics"] == "error"
    assert_same(shop.numbers("finished"), history.frozen)
    retry = shop.dbt("retry")
    assert retry.success, retry.log
    assert_same(shop.seen(), history.days[16].seen)
