"""Plain text, such as a name, replaced wherever it stands as a whole word."""

import re
from collections.abc import Sequence

from salesdesk.agent.values.spots import is_quoted
from salesdesk.agent.values.writings import Spot, Writing


def occurrences(old: str, new: str, writings: Sequence[Writing]) -> list[Spot]:
    """Width and spacing do not count. One that is already part of the new text is not among them."""
    wanted, done = _loosely(old), _loosely(new)
    found = []
    for writing in writings:
        for block in writing.blocks:
            kept = [each.span() for each in done.finditer(block.text)] if wanted.search(new) else []
            for each in wanted.finditer(block.text):
                if not any(start <= each.start() < end for start, end in kept):
                    quoted = is_quoted(writing, block, *each.span())
                    found.append(Spot(writing, block, *each.span(), "text", is_quoted=quoted))
    return found


def _loosely(text: str) -> re.Pattern[str]:
    """A word in letters or katakana does not match inside a longer one, or inside an address."""
    letters = [chr(ord(each) - 0xFEE0) if "！" <= each <= "～" else each for each in text if not each.isspace()]
    body = r"[ \u3000\u00a0]?".join(
        f"[{re.escape(each)}{chr(ord(each) + 0xFEE0)}]" if "!" <= each <= "~" else re.escape(each) for each in letters
    )
    before, after = (
        next((each for each in ("[A-Za-z0-9_@]", "[ァ-ー]") if re.match(each, letter)), "")
        for letter in (letters[0], letters[-1])
    )
    return re.compile((f"(?<!{before})" if before else "") + body + (rf"(?!{after}|\.[a-z])" if after else ""))
