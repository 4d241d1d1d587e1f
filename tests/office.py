"""One salesperson's workspace, with a clock that tests move and mail that they write."""

import itertools
import re
from datetime import date, datetime, timedelta
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import parseaddr
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from salesdesk.app import open_desk
from salesdesk.loop.events import Judges
from salesdesk.records.base import note, stable_id
from salesdesk.records.changes import Status
from salesdesk.records.crm import Contact, Task
from salesdesk.records.proposals import DEAL_FIELDS, Evidence, Finding, Kind, Proposal, Verdict
from salesdesk.store.database import FILE_NAME, Database

TOKYO = ZoneInfo("Asia/Tokyo")
START = datetime(2027, 1, 18, 9, tzinfo=TOKYO)  # a Monday
ME = "佐藤 美咲 <misaki@aoba-soft.example>"
TANAKA = "田中 一郎 <tanaka@hokuto-seiki.example>"
WEBB = "Dana Webb <dana@larkfield.example>"
DEALS = """Deal,Company,Stage,Amount,Currency,Close Date
検査システム,株式会社北斗精機,proposal,4800000,JPY,2027-03-31
Depot rollout,Larkfield Freight Ltd,qualified,,USD,2027-05-31
"""
CONTACTS = """Name,Email,Company
田中 一郎,tanaka@hokuto-seiki.example,株式会社北斗精機
Dana Webb,dana@larkfield.example,Larkfield Freight Ltd
"""


def scripted_propose(situation):
    """Reads lines such as `amount: 4200000`, so that tests of the road do not depend on the classifier."""
    source, deal, findings = situation.source, situation.part.deal, []
    for line in re.finditer(r"^(amount|close_date|stage|next_step|task|contact): (\S+).*$", source.content.text, re.M):
        kind, value = Kind(line[1]), line[2]
        side = "us" if situation.placement.author == "us" else "them"
        evidence = Evidence(source=source.id, quote=line[0], speaker="田中 一郎", side=side, at=source.at)
        if kind in DEAL_FIELDS:
            proposal = Proposal.of_field(deal, kind, None if value == "?" else value, evidence)
        elif kind is Kind.TASK:
            id_ = stable_id("task", source.id, value)
            task = Task(id=id_, deal=deal, title="契約書案", due=date.fromisoformat(value), owed_by="us")
            proposal = Proposal.of_record(deal, task, evidence)
        else:
            contact = Contact(id=stable_id("contact", value), name="鈴木", email=value, company=situation.company.id)
            proposal = Proposal.of_record(deal, contact, evidence)
        findings.append(Finding(proposal=proposal, doubt=note("why.unsure") if "(doubt)" in line[0] else None))
    return findings


def scripted_check(proposal, situation):
    for result in ("unsure", "refuted"):
        if f"({result})" in proposal.evidence[0].quote:
            return Verdict(result=result, reason=note("why.unsure"))
    return Verdict(result="confirmed")


def scripted():
    return Judges(scripted_propose, scripted_check)


@cache
def _blank_database():
    """Migrating takes longer than many a test."""
    with TemporaryDirectory() as folder:
        Database(Path(folder)).close()
        return Path(folder, FILE_NAME).read_bytes()


def asked_in(store):
    """The runs of the person's sentences, newest first."""
    return store.db.column("SELECT id FROM runs WHERE json_extract(body, '$.job.kind') = 'ask' ORDER BY number DESC")


class Office:
    def __init__(self, folder, **wiring):
        self.folder, self.home, self.now = folder, folder / "home", START
        self.wiring = {"judges": scripted} | wiring
        self.numbers = itertools.count(1)
        self.desk = None
        if not self.home.exists():
            self.home.mkdir(0o700, parents=True)
            (self.home / FILE_NAME).touch(0o600)
            (self.home / FILE_NAME).write_bytes(_blank_database())
        self.restart()

    def restart(self, **wiring):
        self.close()
        self.wiring |= wiring
        self.desk = open_desk(self.home, clock=lambda: self.now, **self.wiring)
        self.store = self.desk._context.store

    def close(self):
        if self.desk:
            self.desk.close()

    def sign_up(self, person=ME, *, approve=True, language="en"):
        name, email = parseaddr(person)
        rules = self.desk.rules.starters() if approve else []
        self.desk.settings.set_up(name=name, emails=[email], timezone="Asia/Tokyo", language=language, approve=rules)
        return self

    async def set_up(self, **choices):
        self.sign_up(**choices)
        await self.import_text(DEALS)
        await self.import_text(CONTACTS)
        return self

    def wait(self, **time):
        self.now += timedelta(**time)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    async def import_text(self, text):
        imported = await self.desk.sources.import_sheets([self.write("sheet.csv", text)])
        assert not imported.problems
        return imported

    def mail(self, body, *, sender=TANAKA, to=ME, subject=None, date=None, **headers):
        number = next(self.numbers)
        message = EmailMessage(SMTP.clone(max_line_length=998))
        message["From"], message["To"], message["Date"] = sender, to, date or self.now
        message["Subject"] = subject or f"ご連絡 {number}"
        message["Message-ID"] = f"<{number}@mail.example>"
        for name, value in headers.items():
            del message[name.replace("_", "-")]
            message[name.replace("_", "-")] = value
        message.set_content(body)
        return self.write(f"mail/{number:05}.eml", message.as_bytes())

    async def deliver(self, *paths):
        """Adds files and runs the loop. Gives the changes that came of it, by kind."""
        last = self.store.db.value("SELECT coalesce(max(number), 0) FROM changes")
        added = await self.desk.sources.add(paths)
        assert not added.problems
        await self.desk.run_once()
        new = self.store.db.column("SELECT id FROM changes WHERE number > ?", last)
        return {change.kind.value: change for change in map(self.store.changes.get, new) if not change.outside}

    async def receive(self, body, **mail):
        self.wait(minutes=10)
        return await self.deliver(self.mail(body, **mail))

    async def say(self, line, **mail):
        """The change that one scripted line causes."""
        return (await self.receive(line, **mail))[line.partition(":")[0]]

    async def edit(self, **typed):
        self.wait(minutes=1)
        return await self.desk.deals.edit(self.deal.id, {field: str(value) for field, value in typed.items()})

    @property
    def deal(self):
        return self.desk.deals.all()[0]

    def status(self, change):
        return self.store.changes.get(change.id).status

    def rule(self, kind):
        return next(card for card in self.desk.rules.all() if card.rule.kind == kind)

    def set_rule(self, kind, **fields):
        self.desk.rules.approve([self.desk.rules.draft(kind, fields)])

    def questions(self):
        return self.store.changes.having(Status.ASKED)

    def briefed(self, kind):
        return [item for items in self.desk.today.briefing().sections.values() for item in items if item.kind == kind]

    def crm(self):
        records = dict(self.store.db.rows("SELECT id, body FROM records WHERE kind != 'draft'"))
        return records | {draft.id: draft for draft in self.desk.drafts.all()}
