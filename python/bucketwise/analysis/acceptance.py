"""People may overrule a check in a reviewed change. It then warns, with their words, and blocks nothing."""

import json
import re
from dataclasses import replace

import numpy as np

from bucketwise.analysis.checks import WARN, Check
from bucketwise.analysis.experiment import Experiment

# With these there are no numbers to decide on.
UNACCEPTABLE = ("no_assignments", "infinite_values")
SENTENCE_ENDS = (".", "!", "?")


def with_acceptance(experiment: Experiment, check: Check) -> Check:
    """The check as overruled, or else, if it blocks anything, with the YAML that would overrule it."""
    for entry in experiment.accepted:
        if entry["check"] == check.name and (entry["subject"] or check.subject).lower() == check.subject.lower():
            why = entry["why"].strip()
            accepted = _with_sentence(check, f"This is accepted: {why}{'' if why.endswith(SENTENCE_ENDS) else '.'}")
            return replace(accepted, status=np.minimum(check.status, WARN), awaits_rows=False)
    if check.name in UNACCEPTABLE or not check.delays_freezing:
        return check
    # With a trigger, leaving the subject out would accept `triggered` too.
    subject = "" if check.subject == "all" and not experiment.trigger else f" subject: {_as_yaml(check.subject)},"
    yaml = f"accept: [{{check: {check.name},{subject} why: REASON}}]"
    return _with_sentence(check, f"If it is as it should be, add `{yaml}` to the experiment.")


def _with_sentence(check: Check, sentence: str) -> Check:
    return replace(check, detail=lambda day: f"{check.detail(day)} {sentence}")


def _as_yaml(name: str) -> str:
    is_plain = re.fullmatch(r"(?!(?i:on|off|yes|no|true|false|null)$)[A-Za-z_][\w.]*", name)
    return name if is_plain else json.dumps(name, ensure_ascii=False)
