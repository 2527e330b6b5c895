"""Experiments are read in batches of bounded size."""

from bucketwise.report.tables import BATCH_SIZE, batches


def test_small_experiments_share_a_batch_and_a_large_one_has_its_own():
    half = BATCH_SIZE // 2
    sizes = {"huge": 3 * BATCH_SIZE, "a": half, "b": half, "waiting": 0, "c": 1, "large": BATCH_SIZE}
    assert batches(sizes) == [["huge"], ["a", "b", "waiting"], ["c"], ["large"]]
