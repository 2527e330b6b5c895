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

    def send(self, title: str, body: str, *, is_bad: bool) -> str | None:
        """Returns what went wrong, if anything."""
        sender = apprise.Apprise()
        if not sender.add(self.url):
            return "it is not a URL that Apprise knows. See docs/monitor.md for examples."
        kind = apprise.NotifyType.FAILURE if is_bad else apprise.NotifyType.INFO
        if not sender.notify(body, title, notify_type=kind, body_format=apprise.NotifyFormat.TEXT):
            return "it could not be reached, or refused the message. The next run will try again."
        return None


def owner_variable(owner: str) -> str:
    return URLS_VARIABLE + "_" + "_".join(re.findall(r"[^\W_]+", owner.upper()))


def find_destinations(owner: str | None, owner_email: str | None) -> list[Destination]:
    destinations = []
    if owner_email and (server := os.environ.get(MAIL_VARIABLE, "").strip()):
        url = server + ("&" if "?" in server else "?") + "to=" + quote(owner_email, safe="")
        destinations.append(Destination(f"{MAIL_VARIABLE} to {owner_email}", url))
    for variable in [URLS_VARIABLE, *([owner_variable(owner)] if owner else [])]:
        for position, url in enumerate(os.environ.get(variable, "").split(), start=1):
            destinations.append(Destination(f"{variable} #{position}", url))
    return destinations
