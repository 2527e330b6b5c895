"""`bucketwise notify`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import click

from bucketwise.cli.options import with_warehouse
from bucketwise.notify.destinations import (
    MAIL_VARIABLE,
    URLS_VARIABLE,
    Destination,
    all_urls,
    find_destinations,
    owner_variable,
)
from bucketwise.notify.messages import messages
from bucketwise.notify.news import Deliveries, News, read_news
from bucketwise.warehouse import Warehouse


@click.command()
@click.option("--dry-run", is_flag=True, help="Print the messages and check the URLs. Send and record nothing.")
@with_warehouse
def notify(warehouse: Warehouse, dry_run: bool) -> None:
    """Send new alerts and failed health checks to each experiment's owner.

    Destinations are Apprise URLs in the environment: BUCKETWISE_NOTIFY_MAIL is the mail server through which owners
    are written to, BUCKETWISE_NOTIFY_URLS gets everything, and BUCKETWISE_NOTIFY_URLS_<OWNER> what is that owner's.
    """
    definitions = warehouse.call("definitions")
    experiments = definitions["broken_experiments"] | definitions["experiments"]
    news = read_news(warehouse)
    deliveries = Deliveries(warehouse, read_only=dry_run)
    # A dry run tries every URL, so that a bad one is found before there is news for it.
    failures = [f"{url.name}: {fault}" for url in all_urls() if dry_run and (fault := url.fault())]
    for name, items in groupby(news, key=lambda item: item.experiment):
        # One that has left the YAML since the last build has no owner to find.
        experiment = experiments.get(name, {})
        failures += tell_owner(experiment, list(items), deliveries, dry_run)
    if failures:
        raise click.ClickException("\n".join(dict.fromkeys(failures)))


def tell_owner(experiment: dict[str, Any], news: list[News], deliveries: Deliveries, dry_run: bool) -> Iterator[str]:
    """Sends each destination all that it has not had, and yields the failures."""
    destinations = find_destinations(experiment.get("owner"), experiment.get("owner_email"))
    if not destinations:
        for message in messages(news, experiment.get("url"), Destination("nobody", url="")):
            click.echo(f"To nobody: {message.title}\n{message.body}\n")
        if not dry_run:
            own = f" or {owner_variable(experiment['owner'])}" if experiment.get("owner") else ""
            yield (
                f"Nobody was told about '{news[0].experiment}'. "
                f"Set {URLS_VARIABLE}{own}, or set {MAIL_VARIABLE} and give its exposure's owner an email."
            )
    for destination in destinations:
        unsent = deliveries.unsent(news, destination.name)
        for sent_count, message in enumerate(messages(unsent, experiment.get("url"), destination)):
            if dry_run:
                click.echo(f"To {destination.name}: {message.title}\n{message.body}\n")
            elif fault := destination.send(
                message.title, message.body, is_bad=any(item.is_bad for item in message.news)
            ):
                yield f"Nothing {'more ' if sent_count else ''}was sent to {destination.name}: {fault}"
                break  # The rest wait, so that no recovery arrives before its alert.
            else:
                deliveries.record(message.news, destination.name)
                click.echo(f"Sent to {destination.name}: {message.title}")
