"""One customer and the mails of a thread, as the loop would hand them to the reader."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from salesdesk.checking.checker import check
from salesdesk.intake.directory import Directory
from salesdesk.intake.placement import place
from salesdesk.reading.proposals import propose
from salesdesk.records.crm import Address, Company, Contact, Deal
from salesdesk.records.files import Mail, Minutes, Turn
from salesdesk.records.profile import Profile
from salesdesk.records.sources import Part, Situation, Source

MONDAY = datetime(2027, 6, 7, 10, tzinfo=ZoneInfo("Asia/Tokyo"))
ME = Address(email="rin@suisei.example", name="朝倉 凛")
BUYER = Address(email="kenta.mori@gingaworks.example", name="森 健太")
PROFILE = Profile(
    name=ME.name,
    emails=(ME.email,),
    timezone="Asia/Tokyo",
    language="ja",
    created_at=MONDAY - timedelta(days=90),
    currency="JPY",
)
COMPANY = Company(id="ginga", name="銀河製作所")
CONTACT = Contact(id="mori", name=BUYER.name, email=BUYER.email, company=COMPANY.id)
DOLLARS = {"currency": "USD", "amount": 50_000}


def mail(sender, to, text, **fields):
    return Mail(
        **{"message_id": None, "sender": sender, "to": (to,), "title": "Re:", "date": None, "text": text} | fields
    )


def ours(text, **fields):
    return mail(ME, BUYER, text, **fields)


def theirs(text, sender=BUYER, **fields):
    return mail(sender, ME, text, **fields)


def notes(text):
    return Minutes(title="銀河製作所 打合せ", file_name="notes.md", date=MONDAY, text=text)


def transcript(*turns):
    text, spans = "", []
    for person, words in turns:
        text += f"{person.name}: "
        spans.append(Turn(speaker=person.name, start=len(text), end=len(text) + len(words)))
        text += f"{words}\n"
    return notes(text).model_copy(update={"turns": tuple(spans), "spoken": True})


def scene(*thread, later=(), other_deals=(), tasks=(), **fields):
    """The situation of the thread's last message, on a Monday. `fields` change the deal."""
    known = {"stage": "proposal", "amount": 5_000_000, "currency": "JPY", "close_date": date(2027, 8, 31)}
    deal = Deal(id="deal", name="検査装置", company=COMPANY.id, **known | fields)
    deals = (deal, *other_deals)
    directory = Directory(PROFILE, [COMPANY], [CONTACT], [deal])
    sources = []
    for number, content in enumerate((*thread, *later)):
        source = Source(id=f"source-{number}", at=MONDAY + timedelta(minutes=number), content=content)
        sources.append(source.model_copy(update={"placement": place(source, directory, sources)}))
    *earlier, source = sources[: len(thread)]
    return Situation(
        me=PROFILE,
        source=source,
        part=Part(company=COMPANY.id, deal=deal.id),
        company=COMPANY,
        deals=deals,
        contacts=(CONTACT,),
        tasks=tasks,
        domains=(BUYER.domain,),
        earlier=tuple(earlier),
        later=tuple(sources[len(thread) :]),
    )


def written(situation, kind):
    """The values that neither the reader nor the checker doubts."""
    findings = [each for each in propose(situation) if each.proposal.kind == kind and not each.doubt]
    return [each.proposal.after for each in findings if check(each.proposal, situation).result == "confirmed"]


def proposed(situation, kind):
    return [each.proposal.after for each in propose(situation) if each.proposal.kind == kind]


def outcome(proposal, situation):
    """The checker's verdict with its reason, such as "unsure rate"."""
    verdict = check(proposal, situation)
    return f"{verdict.result} {verdict.reason.key.removeprefix('checking.')}" if verdict.reason else verdict.result
