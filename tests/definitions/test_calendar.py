"""Dates as people write them, and days in zones whose clocks change."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from definitions.shop import changed, moment

# In Berlin, which is an hour ahead of UTC until 29 March.
SPELLINGS = {
    "2026-03-01 23:00": [
        *["2026-03-02", "2026/03/02", "2026.3.2", "20260302", " 2026-03-02 ", "2026-03-02T00:00:00"],
        *["2 March 2026", "02-MAR-2026", "March 2, 2026", "Mon, Mar. 2nd, 2026", "2nd of March 2026"],
        "March 2, 2026 12:00 AM",
    ],
    "2026-03-13 13:30": [
        *["2026-03-13 14:30", "13/03/2026 14:30", "3/13/2026 2:30 pm", "13.03.2026, 14:30", "13 March 2026 at 14:30"],
        *["2026-03-13T13:30:00Z", "2026-03-13 13:30 UTC", "2026-03-13T19:00:00.000+05:30", "2026-03-13 08:30:00 -0500"],
    ],
    "2026-03-02 09:00:01.250": ["2026-03-02 10:00:01.25"],
}


def starting(text):
    return changed(f"experiment: {{start: '{text}', end: null}}")


def test_spellings(shop):
    expected = {text: moment(utc) for utc, texts in SPELLINGS.items() for text in texts}
    results = shop.resolve([starting(text) for text in expected], "europe/berlin")
    assert [problem for result in results for problem in result["problems"]] == []
    assert dict(zip(expected, (r["experiments"]["ranking"]["start"] for r in results), strict=True)) == expected
    assert results[0]["timezone"] == "Europe/Berlin"


def test_clock_changes(shop):
    texts = ["2026-03-29 02:30", "2025-10-26 02:30", "2026-03-30"]
    skipped, repeated, after = shop.resolve([starting(text) for text in texts], "Europe/Berlin")
    assert "skips or repeats" in skipped["problems"][0]["message"]
    assert "skips or repeats" in repeated["problems"][0]["message"]
    fourteen_local_days = {"from": moment("2026-03-15 23:00"), "until": moment("2026-03-29 22:00")}
    assert after["experiments"]["ranking"]["pre_period"] == fourteen_local_days


@pytest.mark.parametrize(("zone", "advice"), [("Europe/Berln", "Did you mean 'Europe/Berlin'?"), ("+01:00", "such as")])
def test_unknown_zone(shop, zone, advice):
    (problem,) = shop.resolve([changed("")], zone)[0]["problems"]
    assert advice in problem["message"]


# In 2018 Sao Paulo skipped a midnight, and Havana skipped one and repeated another.
@pytest.mark.parametrize(
    "zone", ["UTC", "America/Los_Angeles", "America/Sao_Paulo", "America/Havana", "Asia/Kathmandu"]
)
def test_days_match_zoneinfo(shop, zone):
    dates = [date(2018, 1, 1) + timedelta(days) for days in range(365)]
    days = [(day - date(1970, 1, 1)).days for day in dates]
    for local, day, found in zip(dates, days, shop.call("local_days", {"days": days}, ab_timezone=zone), strict=True):
        start = datetime(local.year, local.month, local.day, tzinfo=ZoneInfo(zone)).astimezone(ZoneInfo("UTC"))
        assert found == [start.timestamp() * 1e6, day, day - 1, str(local), f"{start:%Y-%m-%d %H:%M:%S.%f}"]
