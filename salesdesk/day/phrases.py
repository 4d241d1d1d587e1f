"""Lists of phrases, as patterns that find them however they are typed."""

import re

from salesdesk.grammar.patterns import pattern


def phrases(source: str) -> re.Pattern[str]:
    """In any case, and with either apostrophe, since Outlook curls them. `source` has none inside brackets."""
    return pattern(source.replace("'", "['’]"), re.IGNORECASE)
