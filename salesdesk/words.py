"""Every sentence, date and amount that a person sees, in their language."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import resources

if TYPE_CHECKING:
    from decimal import Decimal

    from salesdesk.records.base import Language, Note

_LOCALES = {"ja": "ja_JP", "en": "en_US"}


@cache
def catalogue(language: "Language") -> dict[str, str]:
    """All of one language's sentences, by dotted key. Each part of the product keeps a file of its own."""
    import tomllib

    files = sorted((resources.ROOT / "translations" / language).glob("*.toml"))
    return dict(pair for file in files for pair in _flatten(tomllib.loads(file.read_text(encoding="utf-8"))))


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, str):
            yield prefix + name, value
        else:
            yield from _flatten(value, f"{prefix}{name}.")


class Words:
    def __init__(self, language: "Language", sentences: Mapping[str, str] | None = None) -> None:
        """`sentences` are that language's catalogue, where a copy is at hand."""
        self.language = language
        self._sentences = sentences

    def __call__(self, key: str, /, **values: object) -> str:
        """A whole sentence. With `count=1`, `KEY_one` is used where the language has it."""
        sentences = self._sentences or catalogue(self.language)
        singular = sentences.get(f"{key}_one") if values.get("count") == 1 else None
        return (singular or sentences[key]).format(**values)

    def known(self, key: str) -> str | None:
        return catalogue(self.language).get(key)

    def note(self, note: "Note") -> str:
        return self(note.key, **note.values)

    def amount(self, amount: "Decimal", currency: str) -> str:
        from babel.numbers import format_currency

        pattern = "¤#,##0" if amount == amount.to_integral() else "¤#,##0.00##"
        text = format_currency(amount, currency, pattern, locale=_LOCALES[self.language], currency_digits=False)
        return text.replace("￥", "¥")

    def day(self, day: date, *, today: date | None = None) -> str:
        """A date with its weekday; the year is left out when it is that of `today`."""
        return self._dated(day, "format.day" if today and today.year == day.year else "format.day_with_year")

    def time(self, moment: datetime) -> str:
        return self._dated(moment, "format.time")

    def moment(self, moment: datetime, *, today: date | None = None) -> str:
        return self("format.moment", day=self.day(moment.date(), today=today), time=self.time(moment))

    def listing(self, items: list[str]) -> str:
        from babel.lists import format_list

        return format_list(items, locale=_LOCALES[self.language])

    def either(self, items: list[str]) -> str:
        from babel.lists import format_list

        return format_list(items, style="or", locale=_LOCALES[self.language])

    def _dated(self, value: date, pattern: str) -> str:
        return _dated(
            value.replace(tzinfo=None) if isinstance(value, datetime) else value, self(pattern), self.language
        )


@lru_cache(maxsize=1024)
def _dated(value: date, pattern: str, language: "Language") -> str:
    """A time is given without its zone, since one moment in two zones would count as the same value."""
    from babel.dates import parse_pattern

    return parse_pattern(pattern).apply(value, _LOCALES[language])
