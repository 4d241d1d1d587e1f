"""The single point that most needs the person's eye."""

from collections.abc import Iterator

from salesdesk.day.preparation.agenda import newcomers
from salesdesk.day.preparation.attendees import Attendee
from salesdesk.day.preparation.quoting import brief
from salesdesk.day.preparation.remarks import Remark
from salesdesk.day.preparation.standing import Standing
from salesdesk.day.preparation.wording import Wording
from salesdesk.records.asking import Citation
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Stage, Task
from salesdesk.records.preparation import Point, PointKind
from salesdesk.records.proposals import Kind


def point_of(standing: Standing, people: list[Attendee], say: Wording) -> Point | None:
    return next(_Points(standing, people, say).in_order(), None)


class _Points:
    def __init__(self, standing: Standing, people: list[Attendee], say: Wording) -> None:
        self._standing = standing
        self._people = people
        self._say = say
        self._deal = standing.background.deal

    def in_order(self) -> Iterator[Point]:
        """What would make the preparation wrong, then what would embarrass us, then what puts the deal at risk."""
        standing, deal, say = self._standing, self._deal, self._say
        if standing.is_unsure:
            others = sorted(standing.background.other_deals, key=lambda each: each.stage.closed)
            rivals = [each for each in others if not each.stage.closed][:2] or others[:1]
            names = [say("name", name=brief(each.name, 40)) for each in rivals] or [say("another_deal")]
            yield self._point("two_deals", None, deal=brief(deal.name, 40), others=say.words.either(names))
        yield from self._open_questions(Kind.AMOUNT, Kind.STAGE)
        if deal.stage is Stage.LOST:
            yield self._point("closed", None)
        if task := standing.late("us"):
            yield self._late("late_promise", task)
        if standing.setback and not standing.stage.closed:
            yield self._quoting("setback", standing.setback)
        if (budget := standing.short_budget) and standing.budget and deal.amount is not None:
            theirs, ours = (say.words.amount(each, deal.currency) for each in (budget.mention.value, deal.amount))
            yield self._point("budget_gap", standing.budget.citation, budget=theirs, price=ours)
        if standing.unanswered:
            yield self._quoting("unanswered", standing.unanswered[0])
        for person in newcomers(standing, self._people):
            if person.is_new:
                yield self._point(
                    "new_attendee", person.told.citation if person.told else None, name=brief(person.name)
                )
        if not standing.stage.closed:
            yield from self._risks()

    def _risks(self) -> Iterator[Point]:
        standing, deal = self._standing, self._deal
        yield from self._open_questions(Kind.CLOSE_DATE)
        if standing.rival and standing.is_since_we_met(standing.rival.at):
            yield self._quoting("rival", standing.rival)
        if task := standing.late("them"):
            yield self._late("their_late_promise", task)
        if deal.close_date and deal.close_date < standing.today:
            yield self._point("past_close_date", None, day=self._say.short_day(deal.close_date))
        if standing.remarks and not standing.authority and deal.stage in (Stage.PROPOSAL, Stage.NEGOTIATION):
            yield self._point("no_decision_maker", None)

    def _open_questions(self, *kinds: Kind) -> Iterator[Point]:
        asked = [each for each in reversed(self._standing.background.changes) if each.status is Status.ASKED]
        for change in (each for kind in kinds for each in asked if each.kind is kind):
            before, after = (
                self._say.value(change.kind, v, self._deal.currency) for v in (change.before, change.after)
            )
            field = self._say.field(change.kind)
            key = "point.open_question.text" if change.after is not None else "point.open_question.no_value"
            text, why = self._say(key, field=field, before=before, after=after), self._say("point.open_question.why")
            yield Point(kind="open_question", text=text, why=why, citation=_cited(change))

    def _late(self, kind: PointKind, task: Task) -> Point:
        made = next((each for each in self._standing.background.changes if each.place.id == task.id), None)
        day = self._say.short_day(task.due) if task.due else ""
        return self._point(kind, _cited(made) if made else None, title=brief(task.title, 90), day=day)

    def _quoting(self, kind: PointKind, remark: Remark) -> Point:
        return self._point(kind, remark.citation, who=self._say.speaker(remark), quote=self._say.excerpt(remark, 100))

    def _point(self, kind: PointKind, citation: Citation | None, **values: str) -> Point:
        text = self._say(f"point.{kind}.text", **values)
        return Point(kind=kind, text=text, why=self._say(f"point.{kind}.why"), citation=citation)


def _cited(change: Change) -> Citation | None:
    return next((Citation(source=each.source, quote=each.quote) for each in change.evidence), None)
