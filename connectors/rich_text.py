"""The words of a field that a service keeps as HTML."""

import html
import re

from salesdesk.formats.mail.html import html_text
from salesdesk.records.errors import Unreadable


def plain_text(markup: str) -> str:
    """What is nested past the limit only loses its tags, since one such record must not stop the rest being read."""
    try:
        return html_text(markup)
    except Unreadable:
        return html.unescape(re.sub(r"<[^<>]*>", " ", markup)).strip()
