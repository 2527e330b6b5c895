"""Experiments are read in batches of bounded size."""

from bucketwise.batching import batches
from bucketwise.report.tables import BATCH_SIZE


def test_small_experiments_share_a_batch_and_a_large_one_has_its_own():
    half = BATCH_SIZE // 2
    sizes = {"huge": 3 * BATCH_SIZE, "a": half, "b": half, "waiting": 0, "c": 1, "large": BATCH_SIZE}
    assert list(batches(sizes.items(), BATCH_SIZE)) == [["huge"], ["a", "b", "waiting"], ["c"], ["large"]]
