"""The playbook: lessons to accept, write and look up, and each customer's page."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from salesdesk.desk import account_pages
from salesdesk.desk.account_pages import AccountPage
from salesdesk.desk.cards import Cards, Quote
from salesdesk.desk.context import Context
from salesdesk.desk.items import Item
from salesdesk.records.base import ChangeId, DealId, LessonId, stable_id
from salesdesk.records.changes import Receipt
from salesdesk.records.crm import Address, Deal
from salesdesk.records.errors import Problem
from salesdesk.records.lessons import Conditions, Lesson, Origin
from salesdesk.records.proposals import Kind, Place
from salesdesk.records.sharing import share_id
from salesdesk.records.work import Accept, Edit
from salesdesk.tokens import fold
from salesdesk.trust.questions import is_in_time
from salesdesk.words import Words

_NEAREST = 5


@dataclass(frozen=True)
class LessonCard:
    """Every text is ready to show, and empty where it does not apply."""

    lesson: Lesson
    origin: str  # how, who, when and which deal
    limits: tuple[str, ...]  # its topics, stages and occasions
    quotes: tuple[Quote, ...]
    question: ChangeId | None = None  # by which a proposed one is accepted or declined
    doubt: str = ""  # of the checker
    is_shared: bool = False  # by the person, with their team


class PlaybookDesk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._pages = context.watchers.lesson_pages

    def lessons(self) -> list[Lesson]:
        """The accepted ones, newest first."""
        return sorted(self._context.recall.lessons(), key=lambda lesson: lesson.origin.at, reverse=True)

    def get(self, id_: str) -> Lesson:
        if lesson := next((each for each in self._context.recall.lessons() if each.id == id_), None):
            return lesson
        raise Problem("playbook.not_found", id=id_)

    def cards(self, search: str = "") -> Iterator[LessonCard]:
        """Of the accepted ones that hold every word of `search`, newest first; then of those near it in meaning."""
        cards, found = Cards(self._context), {each.id: each for each in self.lessons() if _holds(each, search)}
        if search.strip():
            found |= {each.id: each for each in self._context.recall.lessons_on(search, limit=_NEAREST)}
        return (self._card(lesson, cards) for lesson in found.values())

    async def prepare_search(self) -> None:
        """So that the first search does not hold up the window."""
        await self._context.recall.index_lessons()

    def card(self, id_: str) -> LessonCard:
        """Of an accepted lesson, or else a proposed one."""
        proposed = (card for card in self.proposed() if id_ in (card.lesson.id, card.question))
        return next(proposed, None) or self._card(self.get(id_), Cards(self._context))

    def proposed(self, search: str = "") -> list[LessonCard]:
        """Newest first. They wait with no time limit."""
        cards, words, found = Cards(self._context), self._context.words, []
        for change in reversed(self._store.changes.asked(Kind.LESSON)):
            if _holds(lesson := Lesson.model_validate(change.after), search):
                doubt = change.verdict.reason if change.verdict else None
                found.append(self._card(lesson, cards, change.id, words.note(doubt) if doubt else ""))
        return found

    def conditions(self, typed: Mapping[str, str]) -> Conditions:
        """From `when`, and from `topics`, `stages` and `occasions` with commas between."""
        from salesdesk.playbook.pages import conditions_from

        return conditions_from(typed)

    async def accept(
        self, question: str, advice: str | None = None, conditions: Conditions | None = None
    ) -> list[Receipt]:
        """As it was proposed, or in the person's words. Decline with `changes.reject`."""
        change = self._store.changes.get(question)
        if change.kind is not Kind.LESSON:
            raise Problem("playbook.not_found", id=question)
        lesson = Lesson.model_validate(change.after)
        lesson = _reworded(lesson, lesson.advice if advice is None else advice, conditions or lesson.conditions)
        return await self._submit(Accept(changes=(change.id,), value=lesson.model_dump(mode="json")))

    async def write(self, advice: str, conditions: Conditions | None = None, *, deal: DealId | None = None) -> Lesson:
        """A lesson in the person's own words, which needs nobody's acceptance."""
        me, now = self._context.me, self._context.now
        if (about := self._store.records.get(Deal, deal)) is None and deal:
            raise Problem("deals.not_found", id=deal)
        who = Address(email=me.emails[0], name=me.name)
        origin = Origin(how="written", who=who, at=now, deal_name=about.name if about else "")
        id_ = LessonId(stable_id("lesson", who.email, advice, now.timestamp()))
        lesson = _reworded(Lesson(id=id_, advice=advice, origin=origin, deal=deal), advice, conditions or Conditions())
        await self._save(lesson)
        return lesson

    async def edit(self, id_: str, advice: str, conditions: Conditions) -> list[Receipt]:
        await self.take_up_pages()
        return await self._save(_reworded(self._own(id_), advice, conditions))

    async def delete(self, id_: str) -> list[Receipt]:
        await self.take_up_pages()
        return await self._submit(Edit(values=((Place.of(self._own(id_)), None),)))

    async def take_up_pages(self) -> None:
        """Brings lessons and pages in step now. The loop does so by itself."""
        await self._pages.sync()

    @property
    def folder(self) -> Path:
        return self._pages.folder

    def page_of(self, id_: str) -> Path | None:
        return self._pages.path_of(id_)

    def troubles(self) -> list[Item]:
        """The pages that cannot be read."""
        words = self._context.words
        return [
            Item(
                "unreadable", words("playbook.page.unread", file=name), words.note(why), subject=str(self.folder / name)
            )
            for name, why in self._store.pages.problems().items()
        ]

    def items(self) -> Iterator[Item]:
        """One line for Today, until the newest proposed lesson has waited as long as any question."""
        asked, words = self._store.changes.asked(Kind.LESSON), self._context.words
        if any(is_in_time(change, self._context.now) for change in asked):
            yield Item("lessons", words("playbook.today", count=len(asked)), words("playbook.today_why"))

    async def account(self, customer: str) -> AccountPage:
        """That customer's page, brought up to date. `customer` is an id or a name."""
        return await account_pages.refreshed(self._context, account_pages.customer_named(self._context, customer))

    def _card(self, lesson: Lesson, cards: Cards, question: ChangeId | None = None, doubt: str = "") -> LessonCard:
        from salesdesk.playbook.pages import origin_of

        words, conditions = self._context.words, lesson.conditions
        limits = {
            "topics": list(conditions.topics),
            "stages": [words(f"stage.{stage}") for stage in conditions.stages],
            "occasions": [words(f"playbook.occasion.{occasion}") for occasion in conditions.occasions],
        }
        lines = labelled(((name, words.either(each)) for name, each in limits.items()), words)
        origin = origin_of(lesson, words, self._context.me.zone)
        quotes, is_shared = tuple(map(cards.quote, lesson.evidence)), self._store.records.holds(share_id(lesson.id))
        return LessonCard(lesson, origin, tuple(lines), quotes, question, doubt, is_shared)

    def _own(self, id_: str) -> Lesson:
        if (lesson := self.get(id_)).shared_by:
            raise Problem("playbook.not_yours", name=lesson.shared_by.name or lesson.shared_by.email)
        return lesson

    async def _save(self, lesson: Lesson) -> list[Receipt]:
        return await self._submit(Edit(values=((Place.of(lesson), lesson.model_dump(mode="json")),)))

    async def _submit(self, request: Accept | Edit) -> list[Receipt]:
        receipts = await self._context.submit(request)
        await self._context.watchers.team.withdraw_deleted()
        await self.take_up_pages()
        return receipts


def labelled(texts: Iterable[tuple[str, str]], words: Words) -> list[str]:
    """A line for each part of a lesson that is not empty. Its name is a key below `playbook.label`."""
    return [words("playbook.limit", label=words(f"playbook.label.{name}"), value=text) for name, text in texts if text]


def _reworded(lesson: Lesson, advice: str, conditions: Conditions) -> Lesson:
    from salesdesk.playbook.pages import checked_advice

    return lesson.model_copy(update={"advice": checked_advice(advice), "conditions": conditions})


def _holds(lesson: Lesson, search: str) -> bool:
    origin, conditions = lesson.origin, lesson.conditions
    texts = (lesson.advice, lesson.before, lesson.after, conditions.when, *conditions.topics, origin.who.name)
    whole = fold("\n".join([*texts, origin.deal_name])) if search else ""
    return all(word in whole for word in fold(search).split())
