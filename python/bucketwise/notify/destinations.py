"""Where an experiment's news goes. The URLs hold credentials, so a destination is known by its variable's name."""

import logging
import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote

import apprise
from apprise.conversion import convert_between
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.email import NotifyEmail

from bucketwise.notify.mentions import without_mentions

MAIL_VARIABLE = "BUCKETWISE_NOTIFY_MAIL"
URLS_VARIABLE = "BUCKETWISE_NOTIFY_URLS"
# Discord's limit. Apprise cannot know what is behind a webhook, and supposes that it takes 32,768 characters.
CHAT_SIZE_LIMIT = 2000
TITLE_LIMIT = 250

# Its account of a failure may quote the URL.
logging.getLogger("apprise").disabled = True


@dataclass(frozen=True)
class Destination:
    name: str
    url: str = field(repr=False)

    @cached_property
    def _services(self) -> apprise.Apprise:
        """Kept, so that Apprise paces a run of messages to the service's rate limit."""
        services = apprise.Apprise(self.url)
        for service in services:
            if isinstance(service, NotifyDiscord):
                service.parse = False  # Discord finds a mention even in an address such as ops@here.com.
        return services

    @cached_property
    def _is_mail(self) -> bool:
        return self.name.startswith(MAIL_VARIABLE) or {type(service) for service in self._services} == {NotifyEmail}

    @cached_property
    def size_limit(self) -> int:
        """For the title and the body together."""
        known = [service.body_maxlen for service in self._services if service.body_maxlen > 0]
        return min([apprise.NotifyBase.body_maxlen if self._is_mail else CHAT_SIZE_LIMIT, *known])

    @cached_property
    def title_limit(self) -> int:
        known = [service.title_maxlen for service in self._services if service.title_maxlen > 0]
        return min([TITLE_LIMIT, self.size_limit // 4, *known])

    def as_text(self, text: str) -> str:
        """What to send so that all of `text` is shown, and none of it is acted on."""
        if any(service.body_max_line_count for service in self._services):
            text = " ".join(text.split())  # Apprise would drop the lines past that count.
        return text if self._is_mail else without_mentions(text)

    def size(self, text: str) -> int:
        """In bytes, which some services count, and after the escaping that the service needs."""
        text = self.as_text(text)
        forms = [text]
        for service in self._services:
            markup = service.resolve_format(apprise.NotifyFormat.TEXT)
            escaped = convert_between(apprise.NotifyFormat.TEXT, markup, text)  # type: ignore[no-untyped-call]
            forms.append(service.dialect_convert(escaped, markup))
        return max(len(form.encode()) for form in forms)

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
        if not self._services.notify(body, title, notify_type=kind, body_format=apprise.NotifyFormat.TEXT):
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
