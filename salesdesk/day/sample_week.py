"""Writes the demo's week as the files a salesperson would really have. resources/demo/README.md gives the script."""

import csv
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from pathlib import Path
from tempfile import TemporaryDirectory

import resources
from salesdesk.day.sample_documents import Entry, write_document
from salesdesk.grammar.workdays import add_workdays, is_workday
from salesdesk.records.base import Language
from salesdesk.records.tour import Sight
from salesdesk.words import Words

_SCRIPTS = resources.ROOT / "demo"
_DAY = re.compile(r"\{([+-]?\d+|date)\}")
_OFFICE_OPENS = time(8)


@dataclass(frozen=True)
class SampleStep:
    at: datetime
    shows: Sight
    text: str
    say: str
    arrives: list[Path]


@dataclass(frozen=True)
class SampleWeek:
    name: str
    email: str
    signature: str
    currency: str
    started: datetime  # when the workspace must have been made for none of the week to be history
    sheets: list[Path]
    deliveries: list[tuple[datetime, Path]]  # oldest first, and none after the present
    documents: dict[Path, str]  # with the name of the deal that each is for
    steps: list[SampleStep]  # of the guided day that follows it
    followed: str  # the name of the deal that they follow


def write_sample_week(folder: Path, *, language: Language, now: datetime, guided: bool = False) -> SampleWeek:
    """Write the week that ends at `now` into `folder`, with the business days of `now`'s zone."""
    script, day = _script(language), _script(f"day-{language}")
    if guided:
        script["people"] |= day.get("people", {})
        script["meeting"] = [each for each in script["meeting"] if each["title"] != day["leaves_out"]]
    folder.mkdir(parents=True, exist_ok=True)
    week = _Week(script, folder, Words(language), now)
    started = week.at(min(mail["day"] for mail in script["mail"]), _OFFICE_OPENS)
    me = script["people"]["me"]
    return SampleWeek(
        name=me["name"],
        email=me["email"],
        signature=day["signature"],
        currency=script["currency"],
        started=started,
        sheets=[week.write_deals(), week.write_contacts()],
        deliveries=[(started, week.write_calendar("calendar", script["meeting"], started)), *week.write_messages()],
        documents=dict(week.write_documents()),
        steps=[week.write_step(step) for step in day["step"]] if guided else [],
        followed=day["deal"],
    )


def guided_morning(language: Language, now: datetime) -> datetime:
    """When the guided day begins: on the first business day from `now` that is followed by another."""
    day, zone = now.date(), str(now.tzinfo)
    while not (is_workday(day, zone=zone) and is_workday(day + timedelta(days=1), zone=zone)):
        day += timedelta(days=1)
    return datetime.combine(day, _script(f"day-{language}")["step"][0]["time"], now.tzinfo)


def _script(name: str) -> Entry:
    return tomllib.loads((_SCRIPTS / f"{name}.toml").read_text(encoding="utf-8"))


class _Week:
    def __init__(self, script: Entry, folder: Path, words: Words, now: datetime) -> None:
        self._script = script
        self._people: dict[str, Entry] = script["people"]
        self._folder = folder
        self._words = words
        self._now = now
        self._sent: dict[str, EmailMessage] = {}

    def day(self, offset: int) -> date:
        return add_workdays(self._now.date(), offset, zone=str(self._now.tzinfo))

    def at(self, offset: int, clock: time) -> datetime:
        return datetime.combine(self.day(offset), clock, self._now.tzinfo)

    def write_deals(self) -> Path:
        rows = []
        for deal in self._script["deal"]:
            closes = self.day(deal["closes"]) if "closes" in deal else None
            rows.append(
                [deal["name"], deal["company"], deal["stage"], deal.get("amount"), self._script["currency"], closes]
            )
        return self._write_sheet("deals", rows)

    def write_contacts(self) -> Path:
        known = (person for person in self._people.values() if "company" in person)
        return self._write_sheet("contacts", ([p["name"], p["email"], p["company"], p["title"]] for p in known))

    def write_step(self, step: Entry) -> SampleStep:
        at, arrives = self.at(step["day"], step["time"]), []
        if meeting := step.get("meeting"):
            arrives.append(self.write_calendar("invitation", [meeting], at))
        if minutes := step.get("minutes"):
            arrives.append(path := self._folder / minutes["file"])
            path.write_text(self._fill(minutes["text"], at), encoding="utf-8")
            os.utime(path, (at.timestamp(), at.timestamp()))
        return SampleStep(at, step["shows"], step["text"], step.get("say", ""), arrives)

    def write_calendar(self, name: str, meetings: list[Entry], made: datetime) -> Path:
        from icalendar import Calendar, Event

        calendar = Calendar(version="2.0", prodid="-//salesdesk//sample week//EN")
        for number, meeting in enumerate(meetings):
            start = self.at(meeting["day"], meeting["time"]).astimezone(UTC)
            event = Event(uid=f"{name}-{number}@sample.example", summary=meeting["title"])
            event.add("dtstamp", made.astimezone(UTC))
            event.add("dtstart", start)
            event.add("dtend", start + timedelta(hours=1))
            event.add("location", meeting.get("location", ""))
            for role, key in [("organizer", "me"), *(("attendee", guest) for guest in meeting.get("guests", []))]:
                event.add(role, f"mailto:{self._people[key]['email']}", parameters={"CN": self._people[key]["name"]})
            calendar.add_component(event)
        path = self._folder / f"{name}.ics"
        path.write_bytes(calendar.to_ical())
        return path

    def write_messages(self) -> Iterator[tuple[datetime, Path]]:
        entries = sorted(
            self._script["mail"] + self._script["minutes"], key=lambda entry: (entry["day"], entry["time"])
        )
        for number, entry in enumerate(entries):
            # Early in the morning, today's mail is brought forward and keeps its order.
            latest = (self._now.astimezone(UTC) - timedelta(minutes=len(entries) - number)).replace(microsecond=0)
            at = min(self.at(entry["day"], entry["time"]), latest.astimezone(self._now.tzinfo))
            if "file" in entry:
                path, data = self._folder / entry["file"], self._fill(entry["text"], at).encode("utf-8")
            else:
                path, data = self._folder / f"{number:02}-{entry['id']}.eml", self._mail(entry, at)
            path.write_bytes(data)
            os.utime(path, (at.timestamp(), at.timestamp()))
            yield at, path

    def write_documents(self) -> Iterator[tuple[Path, str]]:
        for entry in self._script["document"]:
            path, at = self._folder / entry["file"], self.at(entry["day"], entry["time"])
            write_document(path, entry, font=self._script["font"])
            os.utime(path, (at.timestamp(), at.timestamp()))
            yield path, entry["deal"]

    def _write_sheet(self, name: str, rows: Iterable[list[object]]) -> Path:
        sheet = self._script["sheets"][name]
        path: Path = self._folder / sheet["file"]
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([sheet["header"], *rows])
        return path

    def _fill(self, text: str, written: datetime) -> str:
        def spell(found: re.Match[str]) -> str:
            if found[1] == "date":
                return self._words.day(written.date())
            return self._words.day(self.day(int(found[1])), today=written.date())

        return _DAY.sub(spell, text)

    def _revised(self, attached: Entry) -> bytes:
        """One of the week's documents, with other texts under some of its headings."""
        entry = next(each for each in self._script["document"] if each["file"] == attached["file"])
        texts = {heading: {"text": text} for heading, text in attached["texts"].items()}
        parts = [part | texts.get(part["heading"], {}) for part in entry["part"]]
        with TemporaryDirectory() as folder:
            write_document(path := Path(folder, entry["file"]), entry | {"part": parts}, font=self._script["font"])
            return path.read_bytes()

    def _mail(self, entry: Entry, at: datetime) -> bytes:
        # Folding can garble the comma between two Japanese names.
        mail = EmailMessage(SMTP.clone(max_line_length=998))
        for header, keys in (("From", [entry["from"]]), ("To", entry["to"]), ("Cc", entry.get("cc"))):
            if keys:
                mail[header] = [
                    Address(self._people[key]["name"], addr_spec=self._people[key]["email"]) for key in keys
                ]
        mail["Date"] = at
        mail["Message-ID"] = f"<{entry['id']}@sample.example>"
        body, subject = self._fill(entry["body"], at), entry.get("subject")
        if "answers" in entry:
            earlier = self._sent[entry["answers"]]
            subject = subject or f"Re: {earlier['Subject'].removeprefix('Re: ')}"
            mail["In-Reply-To"] = earlier["Message-ID"]
            mail["References"] = f"{earlier.get('References', '')} {earlier['Message-ID']}".strip()
            if not entry.get("automatic"):
                said = next(part for part in earlier.walk() if part.get_content_maintype() == "text")
                body += "\n" + "".join(f"> {line}\n" for line in str(said.get_content()).splitlines())
        mail["Subject"] = subject
        if entry.get("automatic"):
            mail["Auto-Submitted"] = "auto-replied"
        mail.set_content(body)
        if name := entry.get("locked_zip"):
            mail.add_attachment((_SCRIPTS / "locked.zip").read_bytes(), "application", "zip", filename=name)
        if attached := entry.get("attaches"):
            mail.add_attachment(self._revised(attached), "application", "octet-stream", filename=attached["file"])
        self._sent[entry["id"]] = mail
        return mail.as_bytes()
