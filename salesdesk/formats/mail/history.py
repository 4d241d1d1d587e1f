"""Tells what the sender wrote from what they quoted or forwarded."""

import re
import textwrap
from collections.abc import Sequence
from datetime import tzinfo
from typing import NamedTuple

from salesdesk.formats.mail.addresses import parse_addresses
from salesdesk.formats.mail.dates import parse_date
from salesdesk.formats.mail.openers import Line, Opener, next_filled, opener_at
from salesdesk.formats.subjects import is_forward, is_reply
from salesdesk.records.files import Forwarded


class Body(NamedTuple):
    text: str
    quoted: str = ""
    forwarded: Forwarded | None = None


_FORWARDS_FOLLOWED = 5
_NOTE_LINES, _NOTE_WIDTH = 20, 500  # how far the sender's opening words are searched
_MARKS = re.compile(r"(?:[ \t\u3000]{0,4}[>＞])+")
_ONE_MARK = re.compile(r"^[ \t\u3000]{0,4}[>＞] ?")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\u200b\u200e\u200f\u202a-\u202e\ufeff]|\[cid:[^\[\]\s]{1,200}\]")
_YAHOO_FORWARD = re.compile(r"^ {0,8}(-{5} Forwarded Message -{5}) (From: .*)", re.MULTILINE)
_YAHOO_FIELD = re.compile(r"(?=(?:To|Cc|Sent|Subject): )")
_END_OF_FORWARD = re.compile(r"-+ ?(?:original message ends|end (?:of )?forwarded message) ?-+", re.IGNORECASE)
_ANNOUNCES_ANSWERS = re.compile(
    r"\bin-?line\b|(?:answers|comments|replies|responses) (?:are )?(?:below|in (?:red|blue|green|bold))"
    r"|インライン|(?:文中|赤字|青字|朱書き?)(?:に|で)",
    re.IGNORECASE,
)
_ANSWER = re.compile(r"[→⇒]|[-=]>|[\[【](?:回答|answer|A)[\]】]")


def split_body(text: str, *, subject: str, zone: tzinfo) -> Body:
    """The new text with its signature and any answers between quoted lines, the history, and the forwarded mail.

    Some clients introduce a forward exactly as they do a reply's history; then the subject decides.
    """
    text = _INVISIBLE.sub("", text).replace("\xa0", " ").replace("\u202f", " ")
    if "- Forwarded Message -" in text:
        text = _YAHOO_FORWARD.sub(lambda found: "\n".join([found[1], *_YAHOO_FIELD.split(found[2])]), text)
    return _split(text.splitlines(), subject, zone, _FORWARDS_FOLLOWED)


def _split(raw: Sequence[str], subject: str, zone: tzinfo, forwards_left: int) -> Body:
    lines = [_line(each) for each in raw]
    new: list[Line | None] = []  # None stands where quoted lines were
    quoted: list[Line] = []
    index = 0
    while index < len(lines):
        line = lines[index]
        opener = None if quoted and line.depth else opener_at(lines, index)
        if opener and not quoted and forwards_left and _opens_forward(opener, line, subject):
            inner, after = _forwarded_lines(lines, opener, line.depth)
            body = _forward(opener, inner, zone, forwards_left - 1)
            return body._replace(text=_join([*new, None, *after]))
        if opener and not line.depth and not _marks_its_quote(opener, lines, new):
            new += [None, *_answers_within(lines, opener.end, _join(new))]
            quoted += lines[index:]
            break
        end = opener.end if opener else index + 1
        if opener or line.depth or _fell_off_quote(lines, index):
            quoted += lines[index:end]
            new += [] if new[-1:] == [None] else [None]
        elif line.words or new[-1:] != [None]:
            new.append(line)
        index = end
    return Body(_join(new), _join(quoted))


def _line(raw: str) -> Line:
    marks = _MARKS.match(raw) if ">" in raw or "＞" in raw else None
    if marks is None:
        return Line(raw, 0, raw.strip())
    return Line(raw, marks[0].count(">") + marks[0].count("＞"), raw[marks.end() :].strip())


def _join(lines: Sequence[Line | None]) -> str:
    """The lines as text, with one blank line wherever something was taken out."""
    kept: list[str] = []
    after_gap = False
    for line in lines:
        if line is None:
            while kept and not kept[-1].strip():
                kept.pop()
            after_gap = True
        elif not after_gap:
            kept.append(line.raw if line.words or line.depth else "")
        elif line.words:
            kept += ["", line.raw]
            after_gap = False
    return "\n".join(kept).strip()


def _marks_its_quote(opener: Opener, lines: Sequence[Line], new: Sequence[Line | None]) -> bool:
    """Whether unmarked lines below the opener are the sender's own.

    Below an unmarked block of fields they may be an earlier writer's answers, so they count only if the sender
    wrote nothing above it, or announced them there.
    """
    below = next_filled(lines, opener.end)
    if below == len(lines) or not lines[below].depth:
        return False
    if opener.attribution or lines[opener.end - 1].depth:
        return True
    written = any(line and line.words for line in reversed(new))
    return not written or any(
        line and _ANNOUNCES_ANSWERS.search(line.words, 0, _NOTE_WIDTH) for line in new[:_NOTE_LINES]
    )


def _fell_off_quote(lines: Sequence[Line], index: int) -> bool:
    """Whether this is the tail of a long quoted line, which a server wrapped without marking it."""
    if not 0 < index < len(lines) - 1:
        return False
    above, line, below = lines[index - 1 : index + 2]
    unfinished = len(above.raw) >= 68 and above.words[-1:] not in ".?!:。？！"
    return bool(above.depth and below.depth and unfinished and line.words[:1].islower() and len(line.words) < 30)


def _answers_within(lines: Sequence[Line], start: int, note: str) -> list[Line]:
    """Answers typed into Outlook's unmarked history, where the sender says so and begins each with an arrow."""
    answers = []
    if _ANNOUNCES_ANSWERS.search(note):
        for index in range(start, len(lines)):
            if opener_at(lines, index):
                break
            if not lines[index].depth and _ANSWER.match(lines[index].words):
                answers.append(lines[index])
    return answers


def _opens_forward(opener: Opener, line: Line, subject: str) -> bool:
    if is_forward(subject):
        return True
    return opener.forward and not (line.depth and is_reply(subject))


def _forwarded_lines(lines: Sequence[Line], opener: Opener, depth: int) -> tuple[list[str], Sequence[Line]]:
    """The forwarded mail without the marks of forwarding, and what the forwarder wrote below it."""
    rest = lines[opener.end :]
    filled = [line for line in rest if line.words]
    # Unless the opener is marked too, a mail that merely begins with a quote of its own must keep that mark.
    marked = filled and filled[0].depth and (depth or lines[opener.end - 1].depth or filled[-1].depth)
    if marked:
        end = max(index for index, line in enumerate(rest) if line.depth) + 1
        return [_ONE_MARK.sub("", line.raw) for line in rest[:end]], rest[end:]
    end = next((index for index, line in enumerate(rest) if _END_OF_FORWARD.fullmatch(line.words)), len(rest))
    return textwrap.dedent("\n".join(line.raw for line in rest[:end])).split("\n"), rest[end + 1 :]


def _forward(opener: Opener, raw: Sequence[str], zone: tzinfo, forwards_left: int) -> Body:
    fields = opener.fields
    subject = fields.get("subject", "")
    inner = _split(raw, subject, zone, forwards_left)
    if inner.forwarded and not inner.text:
        return inner
    forwarded = Forwarded(
        sender=next(parse_addresses(fields.get("from", "")), None),
        to=tuple(parse_addresses(fields.get("to", ""))),
        cc=tuple(parse_addresses(fields.get("cc", ""))),
        subject=subject,
        date=parse_date(fields.get("date", ""), zone),
        text=inner.text,
    )
    return Body("", history_of(inner.forwarded, inner.quoted), forwarded)


def history_of(forwarded: Forwarded | None, quoted: str) -> str:
    """All that lies behind a forwarded mail's own new text."""
    return f"{forwarded.text}\n\n{quoted}".strip() if forwarded else quoted
