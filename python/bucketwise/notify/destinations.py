"""Where an experiment's news goes. The URLs hold credentials, so a destination is known by its variable's name."""

import logging
import os
import re
from dataclasses import dataclass, field
from urllib.parse import quote

import apprise

MAIL_VARIABLE = "BUCKETWISE_NOTIFY_MAIL"
URLS_VARIABLE = "BUCKETWISE_NOTIFY_URLS"

# Its account of a failure may quote the URL.
logging.getLogger("apprise").disabled = True


@dataclass(frozen=True)
class Destination:
    name: str
    url: str = field(repr=False)

    def fault(self) -> str | None:
        """What is wrong with the URL, if anything. Nothing is sent."""
        if apprise.Apprise().add(self.url):
            return None
        return "it is not a URL that Apprise knows. See docs/monitor.md for examples."

    def send(self, title: str, body: str, *, is_bad: bool) -> str | None:
        """Returns what went wrong, if anything."""
        if fault := self.fault():
            return fault
        kind = apprise.NotifyType.FAILURE if is_bad else apprise.NotifyType.INFO
        if not apprise.Apprise(self.url).notify(body, title, notify_type=kind, body_format=apprise.NotifyFormat.TEXT):
            return "it could not be reached, or refused the message. The next run will try again."
        return None


def owner_variable(owner: str) -> str:
    return URLS_VARIABLE + "_" + "_".join(re.findall(r"[^\W_]+", owner.upper()))


def all_urls() -> list[Destination]:
    """Every URL in the environment, whoever it is for."""
    variables = sorted(name for name in os.environ if name.startswith(URLS_VARIABLE))
    return [destination for variable in variables for destination in _listed_in(variable)]


def find_destinations(owner: str | None, owner_email: str | None) -> list[Destination]:
    destinations = []
    if owner_email and (server := os.environ.get(MAIL_VARIABLE, "").strip()):
        url = server + ("&" if "?" in server else "?") + "to=" + quote(owner_email, safe="")
        destinations.append(Destination(f"{MAIL_VARIABLE} to {owner_email}", url))
    for variable in [URLS_VARIABLE, *([owner_variable(owner)] if owner else [])]:
        destinations += _listed_in(variable)
    return destinations


def _listed_in(variable: str) -> list[Destination]:
    urls = os.environ.get(variable, "").split()
    return [Destination(f"{variable} #{position}", url) for position, url in enumerate(urls, start=1)]
