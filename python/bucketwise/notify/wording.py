"""Words news of one topic together, so that what its pieces share is said once."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby

from bucketwise.notify.news import News

SUBJECT = "\0"  # Stands for the subject in a sentence.


def paragraphs(news: list[News], already_said: Collection[str]) -> Iterator[str]:
    """One for each topic: its subjects, then their details but for the sentences `already_said`."""
    for _, items in groupby(news, key=lambda item: item.topic):
        group = list(items)
        yield " ".join(filter(None, [*_openings(group), *_details(group, already_said)]))


def common_sentences(news: list[News]) -> set[str]:
    """Those that every piece of a topic has, such as a check's advice."""
    topics = [[set(_sentences(item)) for item in items] for _, items in groupby(news, key=lambda item: item.topic)]
    return {sentence for pieces in topics if len(pieces) > 1 for sentence in set.intersection(*pieces)}


def _openings(group: list[News]) -> Iterator[str]:
    for opening in dict.fromkeys(item.opening for item in group):
        yield opening.replace("{}", ", ".join(item.subject for item in group if item.opening == opening))


def _details(group: list[News], already_said: Collection[str]) -> Iterator[str]:
    counts = Counter(sentence for item in group for sentence in _sentences(item))
    subjects_of = defaultdict(list)
    for item in group:
        for sentence in _sentences(item):
            if sentence not in already_said:
                # A subject may also be a plain word of the advice, so a sentence shared as it stands is left so.
                subjects_of[sentence if counts[sentence] > 1 else _pattern(sentence, item.subject)].append(item.subject)
    # What holds for only some comes first, so that the advice to all ends the paragraph.
    for pattern, subjects in sorted(subjects_of.items(), key=lambda entry: len(entry[1]) == len(group)):
        several = pattern.replace(f"subject: {SUBJECT}", "subject: NAME").replace(SUBJECT, "each of these")
        sentence = pattern.replace(SUBJECT, subjects[0]) if len(subjects) == 1 else several
        if len(subjects) == len(group):
            yield re.sub("^each of these", "Each of these", sentence)
        elif len(subjects) == 1 and SUBJECT in pattern:
            yield sentence
        else:
            yield f"For {', '.join(subjects)}: {sentence}"
    if any(sentence in already_said for sentence in counts):
        yield "See the earlier message."


def _sentences(item: News) -> list[str]:
    # An alert has no subject and shares nothing, so it stays whole.
    sentences = re.split(r"(?<=[.!?]) ", item.detail) if item.subject else [item.detail]
    return list(dict.fromkeys(filter(None, sentences)))


def _pattern(sentence: str, subject: str) -> str:
    """The sentence without the last naming of its subject. An earlier one may be a table of the same name."""
    namings = list(re.finditer(rf"(?<!\w){re.escape(subject)}(?!\w)", sentence)) if subject else []
    return sentence[: namings[-1].start()] + SUBJECT + sentence[namings[-1].end() :] if namings else sentence
