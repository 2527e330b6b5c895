"""Keeps text from the warehouse from calling on people in a chat."""

import re

ZERO_WIDTH_SPACE = "\u200b"
URL_ADDRESS_OR_MENTION = re.compile(
    r"""
    (?P<url> https?://[^\s<>]+ )
    | (?P<address> (?<=[^\W_]) @ (?:[\w-]+\.)+ [^\W\d_]{2} )
    | @                                     # @everyone, and the user in <@U123>
    | < (?= [!@\#] | users/ | at\b )        # Slack and Discord, Google Chat, Teams
    | & (?= \#\w+; | commat; | lt; )        # the same as entities, which Markdown decodes
    """,
    re.IGNORECASE | re.VERBOSE,
)
CALL_TO_ALL = re.compile(r"@(?=everyone|here|channel|all\b)", re.IGNORECASE)


def without_mentions(text: str) -> str:
    """Looks the same, but no chat reads a mention in it. Links and e-mail addresses still work."""
    return URL_ADDRESS_OR_MENTION.sub(_as_text, text)


def _as_text(match: re.Match[str]) -> str:
    if match["url"]:
        return CALL_TO_ALL.sub("%40", match["url"])
    return match["address"] or match[0] + ZERO_WIDTH_SPACE
