"""The sentences of preparation, with quotes, days and amounts put in as they should read."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from pydantic import JsonValue

from salesdesk.day.preparation.quoting import brief
from salesdesk.day.preparation.remarks import Remark
from salesdesk.reading.tasks import LEAD_IN
from salesdesk.records.meetings import Meeting
from salesdesk.records.profile import Profile
from salesdesk.records.proposals import Kind
from salesdesk.words import Words

FIELDS = (Kind.AMOUNT, Kind.STAGE, Kind.CLOSE_DATE)  # of a deal, that preparation speaks of

_QUOTE = 170


class Wording:
    def __init__(self, me: Profile, *, around: date | None) -> None:
        """Days in the year of `around` are given without it."""
        self.words = Words(me.language)
        self._me = me
        self._around = around

    def __call__(self, key: str, /, **values: object) -> str:
        return self.words(f"preparation.{key}", **values)

    def day(self, day: date) -> str:
        return self.words.day(day, today=self._around)

    def short_day(self, day: date) -> str:
        from babel.dates import format_date

        pattern = self("day" if self._around and self._around.year == day.year else "day_with_year")
        return format_date(day, pattern, locale=self._me.language)

    def series(self, items: list[str]) -> str:
        return self("separator").join(filter(None, items))

    def when(self, meeting: Meeting) -> str:
        start, end = (each.astimezone(self._me.zone) for each in (meeting.start, meeting.end))
        if meeting.all_day:
            return self("all_day", day=self.day(start.date()))
        until = self.words.time(end) if end.date() == start.date() else self.words.moment(end, today=self._around)
        return self("span", start=self.words.moment(start, today=self._around), end=until)

    def excerpt(self, remark: Remark, room: int = _QUOTE) -> str:
        return excerpt_of(remark.text, room)

    def speaker(self, remark: Remark) -> str:
        return self("your_note") if remark.is_jotted else brief(remark.claim.evidence.speaker, 40) or self("minutes")

    def quote(self, remark: Remark, *, named: bool = True) -> str:
        """With who said it and when. `named` is false under its speaker's own name."""
        who = self.speaker(remark) if named or not remark.claim.evidence.speaker else ""
        origin = [who, self.short_day(remark.day), "" if remark.sure else self("maybe_other_deal")]
        return self("quote", quote=self.excerpt(remark), origin=self.series(origin))

    def topics(self, topics: Iterable[str]) -> str:
        return self.series([self(f"topic.{topic}") for topic in topics])

    def field(self, kind: Kind) -> str:
        return self(f"field.{kind.value}")

    def value(self, kind: Kind, value: JsonValue, currency: str) -> str:
        """Of one of a deal's fields."""
        if value is None:
            return self("not_set")
        if kind is Kind.AMOUNT:
            return self.words.amount(Decimal(str(value)), currency)
        if kind is Kind.CLOSE_DATE:
            return self.short_day(date.fromisoformat(str(value)))
        return self.words(f"stage.{value}")


def excerpt_of(sentence: str, room: int) -> str:
    """As it stands between quotation marks: without its lead-in or a Japanese full stop."""
    return brief(LEAD_IN.sub("", sentence) or sentence, room).removesuffix("。")
