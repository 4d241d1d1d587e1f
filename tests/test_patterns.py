import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_group_is_repeated_possessively():
    """Debian 12's Python 3.11.2 matches that wrongly. An atomic group around the repeat does the same rightly."""
    assert POSSESSIVE_GROUP.search("(?:ab)*+") and not POSSESSIVE_GROUP.search("(?>(?:ab)*)[ab]*+")
    files = [file for package in ("salesdesk", "connectors", "ui") for file in (ROOT / package).rglob("*.py")]
    assert not [file for file in files if POSSESSIVE_GROUP.search(file.read_text(encoding="utf-8"))]
