"""A customer's page: what they care about, how they decide, who is who, and what we have learnt from them."""

from collections.abc import Iterator, Sequence

from salesdesk.day.preparation.attendees import weight_of
from salesdesk.day.preparation.quoting import brief, inert
from salesdesk.day.preparation.remarks import Remark
from salesdesk.day.preparation.standing import Standing, Topic
from salesdesk.day.preparation.wording import Wording
from salesdesk.playbook.pages import origin_of
from salesdesk.records.changes import Status
from salesdesk.records.crm import Company, Contact, Stage
from salesdesk.records.lessons import Lesson
from salesdesk.records.meetings import Background
from salesdesk.records.profile import Profile
from salesdesk.records.proposals import Kind

_CARES, _PEOPLE = 8, 30
_DECIDING: tuple[Topic, ...] = ("authority", "approval", "budget", "timing", "rival")


def account_page(
    company: Company, people: Sequence[Contact], deals: Sequence[Background], lessons: Sequence[Lesson], me: Profile
) -> str:
    """Markdown. Each statement names its source, and a section with nothing to go on says so."""
    say, standings = Wording(me, around=None), [Standing(each, None) for each in deals]
    words = say.words
    deciding = [pair for each in standings for pair in each.said_of(*_DECIDING).items()]
    told = {remark.text for _, remark in deciding}
    remarks = (remark for each in standings for remark in each.remarks if remark.is_about_them)
    cares = sorted((each for each in remarks if each.text not in told and weight_of(each) > 1), key=_weightiest)
    sections = {
        "cares": [_sourced(each, say) for each in cares[:_CARES]],
        "decide": [words(f"playbook.account.fact.{name}", quote=_sourced(each, say)) for name, each in deciding],
        "people": [_person(each, say) for each in people[:_PEOPLE]],
        "worked": [line for each in standings for line in _outcomes(each, say)],
        "lessons": [
            words(
                "playbook.account.sourced", what=brief(each.advice, 400), source=inert(origin_of(each, words, me.zone))
            )
            for each in lessons
        ],
    }
    parts = [f"# {inert(company.name)}"]
    for name, lines in sections.items():
        items = dict.fromkeys(lines or [words("playbook.account.nothing_yet")])
        parts += [f"## {words(f'playbook.account.section.{name}')}", "\n".join(f"- {line}" for line in items)]
    return "\n\n".join(parts) + "\n"


def _weightiest(remark: Remark) -> tuple[int, float]:
    return -weight_of(remark), -remark.at.timestamp()


def _sourced(remark: Remark, say: Wording) -> str:
    origin = say.series([say.speaker(remark), say.short_day(remark.day), brief(remark.source.content.title, 50)])
    return say("quote", quote=say.excerpt(remark), origin=origin)


def _person(contact: Contact, say: Wording) -> str:
    what = say.series([brief(contact.name), brief(contact.title or ""), inert(contact.email or "")])
    return say.words("playbook.account.sourced", what=what, source=say.words("playbook.account.on_record"))


def _outcomes(standing: Standing, say: Wording) -> Iterator[str]:
    """How a deal ended, with the words that ended it where there are any."""
    deal = standing.background.deal
    if not deal.stage.closed:
        return
    moves = (each for each in reversed(standing.background.changes) if each.kind is Kind.STAGE)
    closing = next((each for each in moves if each.after == deal.stage and each.status is Status.APPLIED), None)
    what = say.words(f"playbook.account.{'won' if deal.stage is Stage.WON else 'lost'}", deal=brief(deal.name))
    source = say.words("playbook.account.on_record")
    for said in closing.evidence[:1] if closing else ():
        source = say.series(
            [f"“{brief(said.quote, 170)}”", brief(said.speaker), say.short_day(standing.day_of(said.at))]
        )
    yield say.words("playbook.account.sourced", what=what, source=source)
