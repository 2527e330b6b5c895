"""The example project, built and reported as `make demo` does it, then read in a browser."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.csv
import pytest
from playwright.sync_api import expect

from harness import PACKAGE, Project

EVERYONE_LATEST = {"dimension": "all", "is_latest": True}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("demo"))
    built = shutil.ignore_patterns("packages.yml", "dbt_packages", "target", "report", "*.duckdb*")
    shutil.copytree(PACKAGE / "examples" / "marketplace", project.path, ignore=built, dirs_exist_ok=True)
    project.database = project.path / "marketplace.duckdb"
    build = project.dbt_process("build")
    assert build.success, build.log
    command = [Path(sys.executable).with_name("bucketwise"), "report", "--out", "report"]
    project.printed = subprocess.run(command, cwd=project.path, capture_output=True, text=True)
    assert project.printed.returncode == 0, project.printed.stderr
    return project


@pytest.fixture
def visit(demo, page):
    return lambda address: page.goto(f"{(demo.path / 'report').as_uri()}/{address}")


def percent(lift):
    return f"{lift:+.1%}".replace("-", "\N{MINUS SIGN}")


def number(text):
    return float(text.split()[-1].replace("\N{MINUS SIGN}", "-").replace(",", ""))


def plotted(page, caption):
    """The traces of the chart with this caption."""
    plot = page.locator("figure", has_text=caption).locator(".js-plotly-plot")
    return plot.evaluate("plot => plot.data.map(({name, x, y}) => ({name, x, y}))")


def test_each_experiment_gets_the_decision_that_was_planted(demo):
    experiments = demo.table("ab_experiments").set_index("experiment")
    assert experiments.decision.dropna().to_dict() == {
        "animated_hearts": "ship",
        "app_prompt": "invalid",
        "bundle_offers": "inconclusive",
        "help_page": "ship",
        "image_service": "do_not_ship",
        "more_ads": "do_not_ship",
        "new_ranking": "ship",
        "one_tap_checkout": "ship",
        "rounder_buttons": "inconclusive",
        "seller_tips": "ship",
        "share_sheet": "invalid",
    }
    assert experiments.status[["saved_searches", "seller_tips"]].tolist() == ["scheduled", "frozen"]


@pytest.mark.parametrize(
    ("experiment", "behaviour", "metric"),
    [
        ("seller_tips", "contact", "contacts_per_seller"),
        ("new_ranking", "contact", "contact_rate"),
        ("more_ads", "ad_click", "ad_clicks_per_user"),
        ("more_ads", "cart", "orders_per_user"),
        ("one_tap_checkout", "purchase", "checkout_completion"),
        ("bundle_offers", "amount", "capped_revenue_per_user"),
        ("image_service", "load_time", "load_p90"),
    ],
)
def test_intervals_hold_the_planted_lifts(demo, experiment, behaviour, metric):
    planted = demo.table("planted_effects", experiment_id=experiment, behaviour=behaviour).fillna(
        {"only_platform": "all"}
    )
    results = demo.table("ab_results", experiment=experiment, metric=metric, is_latest=True)
    assert len(planted) > 0
    for effect in planted.itertuples():
        [row] = results[
            (results.variant == effect.variant) & (results.dimension_value == effect.only_platform)
        ].itertuples()
        assert row.lift_low < effect.lift < row.lift_high
        assert row.verdict in ("better", "worse")


def test_each_insight_is_found_where_it_was_planted_and_leads_to_its_row(demo, page, visit):
    insights = demo.table("ab_insights")
    assert set(zip(insights.experiment, insights.insight, strict=True)) == {
        ("animated_hearts", "fading"),
        ("bundle_offers", "one_bucket"),
        ("one_tap_checkout", "slice_differs"),
    }
    [ios] = insights[insights.dimension_value == "ios"].itertuples()
    visit("experiment-one_tap_checkout.html")
    page.locator("#insights li", has_text=ios.sentence).get_by_role("link").click()
    [row] = demo.table("ab_results", metric=ios.metric, dimension_value="ios", is_latest=True).itertuples()
    expect(page.locator(".open .figures .lift-text b")).to_have_text(percent(row.lift))


def test_the_command_shows_progress_a_scorecard_and_the_path(demo):
    [row] = demo.table("ab_results", experiment="new_ranking", metric="contact_rate", **EVERYONE_LATEST).itertuples()
    line = f"contact_rate ranked {row.lift:+.1%} {row.lift_low:+.1%} to {row.lift_high:+.1%} better"
    assert line in " ".join(demo.printed.stdout.split())
    assert demo.printed.stdout.endswith(f"{demo.path / 'report' / 'index.html'}\n")
    assert "Reading results" in demo.printed.stderr


def test_the_front_page_groups_searches_and_links(demo, page, visit):
    visit("index.html")
    expect(page.locator("h2")).to_have_text(
        ["commerce", "engagement", "performance", "search", "sellers", "No metric set"]
    )
    page.get_by_role("searchbox").fill("ADVERTISING")
    expect(page.locator("h2:visible")).to_have_text(["commerce"])
    rows = demo.query(
        "from ab_results where experiment = 'more_ads' and is_latest and role != 'secondary' order by metric, variant"
    )
    expect(page.locator(".summary:visible .lift-text b")).to_have_text([percent(lift) for lift in rows.lift])
    page.get_by_role("link", name="more_ads").click()
    expect(page.locator("#decision")).to_contain_text(demo.table("ab_experiments", experiment="more_ads").reason[0])


def test_a_row_shows_the_numbers_of_ab_results(demo, page, visit):
    visit("experiment-new_ranking.html")
    [row] = demo.table(
        "ab_results", experiment="new_ranking", metric="views_per_search", **EVERYONE_LATEST
    ).itertuples()
    shown = page.locator("tbody", has_text="views_per_search")
    expect(shown).to_contain_text(f"from {percent(row.lift_low)} to {percent(row.lift_high)} is still possible")
    for label, expected, rounding in [
        ("t", [row.t_stat, row.p_value], 0.005),
        ("M-W z", [row.mw_z, row.mw_p_value], 0.005),
        ("Mean", [row.mean, row.control_mean], 0.00005),
        ("Numerator", [row.numerator, row.control_numerator, row.numerator_p_value], 0.0005),
        ("Denominator", [row.denominator, row.control_denominator, row.denominator_p_value], 0.0005),
        ("SD", [row.std, row.control_std], 0.00005),
    ]:
        lines = shown.locator(f'[data-label="{label}"]').inner_text().splitlines()
        assert [number(line) for line in lines] == pytest.approx(expected, abs=rounding), label


def test_filters_choose_the_rows_a_link_restores_them_and_the_csv_holds_them(demo, page, visit):
    visit("experiment-new_ranking.html")
    page.get_by_label("Slice").select_option(label="platform, country: ios, DE")
    page.get_by_label("Role").select_option("guardrail")
    page.get_by_label("Date").select_option("2026-03-15")
    page.get_by_label("Variant").select_option("ranked")
    link = page.url
    page.goto("about:blank")
    page.goto(link)

    expected = demo.table("ab_results", dimension_value="ios, DE", role="guardrail", as_of_date="2026-03-15")
    expect(page.locator(".figures th a")).to_have_text(["load_p90", "revenue_per_user"])
    expect(page.get_by_label("Date")).to_have_value("2026-03-15")
    expect(page.locator("#notice")).to_contain_text("The decision above is for 2026-03-22")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as CSV").click()
    saved = pyarrow.csv.read_csv(download.value.path()).to_pandas()
    assert list(saved) == list(expected)
    numbers = list(expected.select_dtypes("number"))
    np.testing.assert_array_equal(saved[numbers].astype(float), expected[numbers].astype(float))


def test_an_opened_row_charts_its_history_days_and_buckets(demo, page, visit):
    subject = {"experiment": "new_ranking", "metric": "views_per_search", "dimension": "all"}
    visit("experiment-new_ranking.html")
    assert page.evaluate("typeof Plotly") == "undefined"
    page.get_by_role("link", name="views_per_search").click()
    page.reload()

    history = demo.table("ab_results", **subject).sort_values("as_of_date")
    assert plotted(page, "Cumulative lift")[-1]["y"] == history.lift.tolist()
    assert plotted(page, "p-value by day")[1]["y"] == history.p_value.tolist()
    for arm in plotted(page, "Each day's value"):
        assert arm["y"] == pytest.approx(demo.table("ab_daily", variant=arm["name"], **subject)["mean"].tolist())

    buckets = demo.table("ab_buckets", is_latest=True, **subject)
    linearised = {}
    for name, arm in buckets.groupby("variant"):
        ratio = arm.numerator.sum() / arm.denominator.sum()
        linearised[name] = ratio + (arm.numerator - ratio * arm.denominator) / arm.denominator.mean()
    edges = np.histogram_bin_edges(np.concatenate(list(linearised.values())), 24)
    histograms = {arm["name"]: arm for arm in plotted(page, "Buckets by value")}
    for name, values in linearised.items():
        assert histograms[name]["y"] == np.histogram(values, edges)[0].tolist()
        assert histograms[name]["x"] == pytest.approx((edges[1:] + edges[:-1]) / 2)

    page.locator(".slices").get_by_role("link", name="category: home").click()
    [home] = demo.table("ab_results", metric="views_per_search", dimension_value="home", is_latest=True).itertuples()
    expect(page.locator('.open [data-label="Mean"]')).to_contain_text(f"{home.mean:.4g}")


@pytest.mark.parametrize("metric", ["income_per_user", "first_day_conversion", "capped_revenue_per_user"])
def test_rows_without_buckets_or_daily_values_open_too(page, visit, metric):
    visit(f"experiment-more_ads.html#metric={metric}&of=banner")
    assert len(plotted(page, "Cumulative lift")[-1]["y"]) == 14
    expect(page.locator(".details")).to_contain_text("Only plain sums and quantiles")


def test_an_interval_that_excludes_zero_without_a_verdict_is_grey_and_explained(demo, page, visit):
    rows = demo.query("from ab_results where verdict = 'inconclusive' and lift_low > 0 and dimension = 'all'")
    row = rows.sort_values(["experiment", "as_of_date", "metric"]).iloc[0]
    visit(f"experiment-{row.experiment}.html#date={row.as_of_date:%Y-%m-%d}&metric={row.metric}&of={row.variant}")
    expect(page.locator(".open .explanation")).to_contain_text(f"excludes zero, but p is {row.p_adjusted:.3f} after")
    grey = page.locator(".muted").first.evaluate("text => getComputedStyle(text).color")
    expect(page.locator(".open .figures .interval")).to_have_css("background-color", grey)


def test_an_invalid_experiment_shows_its_failed_check_and_no_colour(demo, page, visit):
    visit("experiment-app_prompt.html")
    [failed] = demo.table("ab_health", experiment="app_prompt", status="fail", is_latest=True).itertuples()
    expect(page.locator(".check").first).to_be_visible()
    expect(page.locator(".check").first).to_contain_text(failed.detail)
    expect(page.locator(".check").first.locator(".history > *")).to_have_count(7)
    expect(page.locator(".figures .verdict.invalid")).to_have_count(3)
    expect(page.locator(".results :is(.better, .worse)")).to_have_count(0)


def test_the_slow_ramp_shows_its_alerts_and_windows(demo, page, visit):
    alerts = demo.table("ab_alerts", status="open")
    assert set(zip(alerts.experiment, alerts.metric, strict=True)) == {
        ("image_service", "load_p50"),
        ("image_service", "load_p90"),
    }
    visit("index.html")
    page.locator(".summary", has_text="Open alert").get_by_role("link").click()
    for message in alerts.message:
        expect(page.locator("#monitor")).to_contain_text(message)

    page.get_by_text("10-minute windows").click()
    page.get_by_label("Windows of").select_option(label="page: listing")
    arms = plotted(page, re.compile("^load_p90"))
    assert [arm["name"] for arm in arms] == ["control", "new_service"]
    for arm in arms:
        windows = demo.table("ab_monitor", variant=arm["name"], metric="load_p90", dimension_value="listing")
        assert arm["y"] == windows.sort_values("window_start")["mean"].tolist()


def test_every_page_fits_a_phone(demo, page, visit):
    page.set_viewport_size({"width": 375, "height": 700})
    pages = sorted((demo.path / "report").glob("*.html"))
    assert len(pages) == 13
    for file in pages:
        visit(file.name)
        assert page.evaluate("document.documentElement.scrollWidth") == 375, file.name
