"""`bucketwise notify`, delivering to an SMTP server and an HTTP server on this machine."""

import email
import email.policy
import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from apprise.plugins.slack import NotifySlack
from click.testing import CliRunner

from bucketwise.cli import main
from harness import Project

HOST, SECRET = "127.0.0.1", "s3cretT0ken"
VARIANT = "<b>new</b> <!channel> it's\nBcc: other@example.com"
# In the ramp, a fifth of the units are treated and their loads take twice as long until 04:00.
ASSIGNMENTS = """
    select user_id, experiment, if(user_id % 5 = 0, $variant, 'control') as variant
    from range(3000) as users (user_id), (values ('ramp'), ('lopsided')) as experiments (experiment)
"""
LOADS = """
    select
        n % 3000 as user_id, timestamp '2026-03-03' + to_seconds(n) as loaded_at,
        (400 + hash(n) % 100) * if(n % 5 = 0 and n < 4 * 3600, 2, 1) as ms
    from range(10 * 3600) as loads (n)
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("notify"))
    project.load(assignments=project.query(ASSIGNMENTS.replace("$variant", "?"), VARIANT), loads=LOADS)
    columns = {"unit": "user", "unit_id": "user_id", "experiment": "experiment", "variant": "variant"}
    fact = {"name": "loads", "timestamp": "loaded_at", "units": {"user": "user_id"}}
    project.set_vars(
        ab_assignments=[{"source": ["raw", "assignments"], **columns}], ab_facts=[{"source": ["raw", "loads"], **fact}]
    )
    ramp = {"name": "ramp", "start": "2026-03-03", "guardrails": ["load_p50", "early_ms"], "monitor": True}
    project.define(
        exposure={"owner": {"name": "Web platform", "email": "web+ab@example.com"}, "url": "https://example.com/ramp"},
        observations=[{"name": "load_ms", "fact": "loads", "value": "ms"}],
        metrics=[
            {"name": "load_p50", "quantile": {"of": "load_ms", "q": 0.5}, "direction": "decrease"},
            {"name": "early_ms", "numerator": {"sum": ["load_ms"], "window": {"to": "1h"}}},
        ],
        experiments=[ramp | {"variants": [{"name": "control", "weight": 4}, {"name": VARIANT, "weight": 1}]}],
    )
    lopsided = {"name": "lopsided", "start": "2026-03-01", "variants": ["control", VARIANT], "secondary": ["load_p50"]}
    project.define("growth", experiments=[lopsided])
    return project


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


@pytest.fixture
def mail():
    """An SMTP server that is down until started."""
    letters = []

    async def keep(server, session, envelope):
        letters.append((envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default)))
        return "250 OK"

    server = Controller(SimpleNamespace(handle_DATA=keep), hostname=HOST, port=free_port())
    server.letters = letters
    yield server
    server.stop(no_assert=True)


@pytest.fixture
def web():
    """An HTTP server that answers with `status`, and keeps what it accepts."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.status == 200:
                server.posts.append((self.path, body))
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(b"ok")

        def log_message(self, *_):
            pass

    with HTTPServer((HOST, 0), Handler) as server:
        server.status, server.posts = 200, []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture
def notify(built, monkeypatch, caplog):
    """Runs the command with these variables alone, and checks that it shows no credential."""
    for name in [name for name in os.environ if name.startswith("BUCKETWISE_NOTIFY")]:
        monkeypatch.delenv(name)

    def run(*flags, now="2026-03-03 04:00", **variables):
        places = ["--project-dir", str(built.path), "--profiles-dir", str(built.path), "--vars", f"ab_now: '{now}'"]
        env = {f"BUCKETWISE_NOTIFY_{name}": value for name, value in variables.items()}
        result = CliRunner().invoke(
            main, ["notify", *places, *flags], env=env | {"no_proxy": HOST}, catch_exceptions=False
        )
        assert SECRET not in result.output + caplog.text
        return result

    return run


def test_before_any_build_it_says_to_build(notify):
    result = notify()
    assert result.exit_code == 1
    assert "Run `dbt build` first" in result.output


def test_a_dry_run_prints_and_records_nothing(built, notify, web):
    built.build("--select", "tag:ab_monitor", ab_now="2026-03-03 04:00")
    result = notify("--dry-run", URLS=f"json://{HOST}:{web.server_port}/{SECRET}")
    assert result.exit_code == 0
    assert "load_p50 is worse in" in result.output
    assert "The monitor cannot watch early_ms" in result.output
    assert not web.posts
    assert built.query("from duckdb_tables() where table_name = 'ab_stored_deliveries'").empty


def test_news_with_no_destination_or_a_bad_one_fails(notify):
    result = notify(URLS_GROWTH="not for this owner")
    assert result.exit_code == 1
    assert "Nobody was told about 'ramp'" in result.output
    assert "BUCKETWISE_NOTIFY_URLS_WEB" in result.output

    result = notify("--dry-run", URLS_GROWTH=f"nonsense://{SECRET}")
    assert result.exit_code == 1
    assert "BUCKETWISE_NOTIFY_URLS_GROWTH #1: it is not a URL" in result.output

    result = notify(URLS=f"nonsense://{SECRET}")
    assert result.exit_code == 1
    assert "BUCKETWISE_NOTIFY_URLS #1: it is not a URL" in result.output


def test_each_destination_is_told_once_and_one_that_was_down_later(built, notify, mail, web, monkeypatch):
    monkeypatch.setattr(NotifySlack, "webhook_url", f"http://{HOST}:{web.server_port}/slack")
    variables = {
        "MAIL": f"mailto://example.com:{mail.port}?smtp={HOST}&from=bucketwise@example.com",
        "URLS": f"json://robot:{SECRET}@{HOST}:{web.server_port}/{SECRET}",
        "URLS_WEB_PLATFORM": f"slack://T1/B1/{SECRET}",
    }
    built.run(ab_now="2026-03-03 04:00")

    web.status = 503
    result = notify(**variables)
    assert (result.exit_code, result.output.count("Nothing was sent")) == (1, 3)

    web.status = 200
    assert notify(**variables).exit_code == 1
    (_, health), (_, alert), (path, slack) = web.posts
    assert health["title"] == "lopsided: the check sample_ratio fails"
    assert "since 2026-03-01" in health["message"]
    assert alert["type"] == "failure"
    assert built.table("ab_alerts").message.item() in alert["message"]
    assert alert["message"].endswith("https://example.com/ramp")
    assert path.startswith("/slack")
    assert "&lt;!channel&gt;" in slack["attachments"][0]["text"]
    assert "<!channel>" not in json.dumps(slack)

    mail.start()
    assert notify(**variables).exit_code == 0
    [(recipients, letter)] = mail.letters
    assert recipients == ["web+ab@example.com"]
    assert "Bcc" not in letter
    assert letter["Subject"] == f"ramp: load_p50 is worse in {' '.join(VARIANT.split())}, and 1 more"
    assert letter.get_content_type() == "text/plain"
    assert len(web.posts) == 3

    # The check fails on one more day, and the harm has passed. Only the second is news.
    built.build("--select", "tag:ab_monitor", "--full-refresh", ab_now="2026-03-03 09:00")
    built.run("--exclude", "tag:ab_monitor", ab_now="2026-03-04")
    assert notify(now="2026-03-04", **variables).exit_code == 0
    assert [post["title"].split(" in ")[0] for path, post in web.posts[3:] if path == f"/{SECRET}"] == [
        "ramp: load_p50 has recovered"
    ]
    assert len(mail.letters) == 2

    assert SECRET not in built.table("ab_stored_deliveries").to_csv()
    assert not [file for file in (built.path / "logs").glob("*") if SECRET in file.read_text()]
