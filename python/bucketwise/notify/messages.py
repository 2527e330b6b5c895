"""Packs an experiment's news into messages that a destination will take."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bucketwise.notify.destinations import Destination
from bucketwise.notify.news import News
from bucketwise.notify.wording import common_sentences, paragraphs

# For what a service puts between the title and the body.
JOINT_SIZE = 10


@dataclass(frozen=True)
class Message:
    news: list[News]
    title: str
    body: str


def messages(news: list[News], link: str | None, destination: Destination) -> Iterator[Message]:
    """Each piece of news is in exactly one. A piece that is too long by itself is cut."""
    common = common_sentences(news)
    already_said: set[str] = set()
    # Half a link is no use, and a very short message has better uses for its room.
    footer = f"\n\n{link}" if link and destination.size(link) <= destination.size_limit // 2 else ""

    def title(part: list[News]) -> str:
        first, *others = part
        text = " ".join(f"{first.experiment}: {first.headline}".split())
        text += f", and {len(others)} more" if others else ""
        return _cut(text, lambda text: destination.size(text) <= destination.title_limit, destination.title_limit)

    def body(part: list[News]) -> str:
        return "\n\n".join([f"Experiment {part[0].experiment}", *paragraphs(part, already_said)])

    def fits(text: str) -> bool:
        return destination.size(text + footer) <= destination.size_limit - destination.title_limit - JOINT_SIZE

    while news:
        count = 1
        while count < len(news) and fits(body(news[: count + 1])):
            count += 1
        part, news = news[:count], news[count:]
        text = _cut(body(part), fits, destination.size_limit)
        yield Message(part, destination.as_text(title(part)), destination.as_text(text + footer))
        already_said.update(sentence for sentence in common if sentence in text)


def _cut(text: str, fits: Callable[[str], bool], at_most: int) -> str:
    """Drops the middle, since the start says what is wrong, and the end how badly or what to do."""
    if len(text) <= at_most and fits(text):
        return text

    def ends(length: int) -> str:
        return f"{text[:length]} … {text[len(text) - length :]}"

    lengths = range(1, min(len(text), at_most) // 2)
    return ends(bisect_left(lengths, True, key=lambda length: not fits(ends(length))))
