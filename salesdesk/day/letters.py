"""The wording of a draft. Whatever only the person can say is left as a blank, marked [[like this]].

Fixed text says only what is right for any mail of its sort. Guesses and their own words are hints in blanks.
"""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from typing import Literal

from salesdesk.day.addressees import LEGAL_FORM, SIGN_OFF, family_name
from salesdesk.day.diary import Slot
from salesdesk.day.openings import Opening
from salesdesk.day.signatures import JAPANESE_TITLE
from salesdesk.day.slots import Answer
from salesdesk.formats.subjects import without_reply_marks
from salesdesk.grammar.workdays import country_of
from salesdesk.intake.names import is_japanese
from salesdesk.records.base import Language
from salesdesk.records.crm import Address
from salesdesk.records.profile import Profile
from salesdesk.words import Words

_KANA = re.compile("[ぁ-ゖァ-ヺｦ-ﾝ]")
_LATIN_LINE = re.compile(r"[A-Z][a-zA-Z]+ [A-Z][a-zA-Z]+")
_SHORT_FORMS = {"(株)": "株式会社", "（株）": "株式会社", "㈱": "株式会社", "(有)": "有限会社", "（有）": "有限会社"}


def language_of(text: str, *, otherwise: Language) -> Language:
    """The language of running text. A Japanese name or signature under English sentences does not make it Japanese."""
    kana, words = len(_KANA.findall(text)), len(re.findall(r"(?<!\S)[a-z]{2,}(?=[ ,])", text))
    if kana == words == 0:
        return "ja" if is_japanese(text) else otherwise
    return "ja" if kana >= words else "en"


class Letter:
    """One mail to `readers`, named as they are to be called. `company` is theirs, or empty if they only act for it.

    `copied` are greeted too. `formal` says "Dear"; `first` is for someone who has just introduced themself, and
    `familiar` for someone known to have dealt with us. `romanised` is the person's own name in Latin letters, if known.
    """

    def __init__(
        self,
        language: Language,
        *,
        me: Profile,
        readers: Sequence[str],
        copied: Sequence[str],
        company: str,
        formal: bool,
        first: bool,
        familiar: bool,
        romanised: str,
    ) -> None:
        self.words = Words(language)
        self._me, self._readers, self._formal, self._first = me, readers, formal, first
        self._company = re.sub("|".join(map(re.escape, _SHORT_FORMS)), lambda form: _SHORT_FORMS[form[0]], company)
        self._romanised, self._copied, self._familiar = romanised, copied, familiar
        self._japanese = language == "ja"

    def reply_subject(self, subject: str) -> str:
        return self.words("draft.reply.subject", subject=" ".join(without_reply_marks(subject).split())).strip()

    def reply(
        self, opening: Opening, points: Sequence[str], *, meeting: Answer | None, outsiders: Sequence[str]
    ) -> str:
        """One opening, any times, one blank with `points` as its checklist, and a closing."""
        mood = opening.mood
        paragraphs = [self.words(f"draft.opening.{mood}") if opening.sure else self._blank(f"opening_{mood}")]
        if meeting:
            paragraphs.append(self._meeting(meeting) if meeting.sure else self._blank("times_unread"))
        caution = self.words("draft.blank.outsiders", people=self.words.listing(list(outsiders))) if outsiders else ""
        paragraphs.append(self._blank("besides" if meeting else "answer", points, caution=caution))
        if opening.sure and mood in ("order", "lost", "introduction"):
            paragraphs.append(self.words(f"draft.closing.{mood}"))
        elif self._japanese:  # English needs nothing before its sign-off
            closing = "neutral" if not opening.sure else "trouble" if mood == "trouble" else "plain"
            paragraphs.append(self.words(f"draft.closing.{closing}"))
        return self._compose(*paragraphs)

    def thanks(self, *, met: date | None, today: date, again: Slot | None = None) -> str:
        """Where the next meeting is settled, it confirms that and is ready to send. Otherwise it needs a recap."""
        if met and met != today:
            opening = self.words("draft.thanks.opening", day=self._dated(met, "draft.format.recent_day"))
        else:
            opening = self.words("draft.thanks.opening_today" if met else "draft.thanks.opening_undated")
        if again:
            confirmed = self.words("draft.thanks.again", slot=self._slot(again))
            return self._compose(opening, confirmed, self.words("draft.thanks.closing_again"))
        summary = self.words("draft.thanks.summary", blank=self._blank("recap"))
        return self._compose(opening, summary, self.words("draft.thanks.closing"))

    def nudge(self, points: Sequence[str], *, sent: date, meeting: Answer | None) -> str:
        """`points` are what the mail asked or offered. Its times may have passed, so a meeting gets new ones."""
        paragraphs = [self.words("draft.nudge.opening", day=self._day(sent), blank=self._blank("awaited", points))]
        if meeting:
            paragraphs.append(self.words("draft.nudge.times", slots=self._slots(meeting.slots)))
        return self._compose(*paragraphs, self.words("draft.nudge.closing"))

    def _meeting(self, answer: Answer) -> str:
        if answer.kind != "theirs":
            return self.words(f"draft.meeting.{answer.kind}", slots=self._slots(answer.slots))
        if not answer.slots:
            return self._blank("their_time")
        first, *others = (self._slot(slot, "start") for slot in answer.slots)
        if not others:
            return self.words("draft.meeting.one", slot=first)
        return self.words("draft.meeting.theirs", slot=first, others=self.words.either(others))

    def _slots(self, slots: Sequence[Slot]) -> str:
        rows = (self.words("draft.meeting.row", slot=self._slot(slot)) for slot in slots)
        return "\n".join(rows) or self._blank("times")

    def _slot(self, slot: Slot, form: Literal["slot", "start"] = "slot") -> str:
        times = {"day": self._day(slot.start), "start": self.words.time(slot.start), "end": self.words.time(slot.end)}
        if self._japanese and country_of(self._me.timezone) == "JP" and slot.start.tzname() == "JST":
            return self.words(f"draft.meeting.{form}", **times)
        zone = slot.start.tzname() or ""
        return self.words(f"draft.meeting.{form}_in_zone", **times, zone=zone if zone[:1].isalpha() else f"UTC{zone}")

    def _day(self, day: date) -> str:
        month_first = country_of(self._me.timezone) in ("US", "CA", "JP", None)
        return self._dated(day, "draft.format.day" if month_first else "draft.format.day_first")

    def _dated(self, day: date, pattern: str) -> str:
        from babel.dates import format_date

        return format_date(day, self.words(pattern), locale=self.words.language)

    def _blank(self, what: str, points: Sequence[str] = (), *, caution: str = "") -> str:
        """Their own brackets must not end the blank."""
        hint = self.words(f"draft.blank.{what}")
        lines = [*filter(None, [caution]), *(f"□ {point}" for point in points)]
        rows = "".join(f"  {line.replace('[', '(').replace(']', ')')}\n" for line in lines)
        return self.words("draft.blank.mark", what=f"{hint}\n{rows}" if rows else hint)

    def _compose(self, opening: str, *paragraphs: str) -> str:
        opening = f"{self._greeting()}\n\n{opening}" if self._japanese else opening
        return "\n\n".join([self._salutation(), opening, *paragraphs, self._signature()]) + "\n"

    def _greeting(self) -> str:
        """The signature is the only place that says where the person works."""
        name = family_name(Address(email="", name=self._me.name))
        lines = unicodedata.normalize("NFKC", self._me.signature).splitlines()
        firms = (word for line in lines for word in re.split(r"[\s|/]", line) if LEGAL_FORM.search(word))
        firm = next((word for word in firms if re.fullmatch(r"[\w・()&]+", word) and len(word) > 4), None)
        # Japanese mail that names the writer's company nowhere is rude.
        if firm := firm or (self._blank("company") if self._first or not self._me.signature else None):
            name = self.words("draft.name_at", company=firm, name=name)
        if self._first:
            return self.words("draft.greeting_first", name=name)
        return self.words("draft.greeting" if self._familiar else "draft.greeting_plain", name=name)

    def _signature(self) -> str:
        """A signature that brings its own sign-off gets no second one."""
        signature = self._me.signature or self._me.name
        is_only_japanese = is_japanese(self._me.name) and is_japanese(signature) and not _LATIN_LINE.search(signature)
        if is_only_japanese and not self._japanese:
            latin = self._romanised or self._blank("name")
            signature = f"{latin}\n{signature}" if self._me.signature else f"{latin} ({signature})"
        if any(SIGN_OFF.fullmatch(line.strip()) for line in signature.splitlines()[:2]):
            return signature
        return self.words("draft.signature", name=signature)

    def _salutation(self) -> str:
        if not self._readers:
            line = self.words("draft.salutation_unnamed")
        elif self._japanese:
            line = self._titled(self._readers)
        else:
            key = "draft.salutation_formal" if self._formal else "draft.salutation"
            line = self.words(key, names=self.words.listing([*self._readers, *self._copied]))
        if self._japanese and self._copied:  # they need not work for the company above
            line += "\n" + self.words("draft.copied", names=self._titled(self._copied))
        return f"{self._company}\n{line}" if self._japanese and self._company else line

    def _titled(self, names: Sequence[str]) -> str:
        titled = re.compile(f".{JAPANESE_TITLE}$")
        return "、".join(name if titled.search(name) else self.words("draft.addressee", name=name) for name in names)
