"""A lesson as a Markdown page, and what a person's page says. Labels are read in either language."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, get_args
from zoneinfo import ZoneInfo

from salesdesk.day.preparation.quoting import inert
from salesdesk.records.crm import Stage
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.records.lessons import LONGEST_ADVICE, Conditions, Lesson, Occasion
from salesdesk.tokens import fold
from salesdesk.words import Words

_LABELS = ("when", "topics", "stages", "occasions", "origin", "id")
_SECTIONS = ("before", "after", "quotes")
_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_LABELLED = re.compile(r"([^:：]+)[:：](.*)")
_COMMAS = re.compile(r"[,、，;；]")
_NOT_IN_A_NAME = re.compile(r"[^\w -]+")
_NAME_LENGTH = 36
_LONGEST_CONDITION, _MOST_TOPICS = 300, 20


class Written(NamedTuple):
    """What can be edited on a page. Its origin and its quotes are a record, and stay as they are."""

    advice: str
    conditions: Conditions
    before: str = ""
    after: str = ""
    id: str = ""


def origin_of(lesson: Lesson, words: Words, zone: ZoneInfo) -> str:
    """How it came about, with who, when and on which deal."""
    origin = lesson.origin
    who = origin.who.name or origin.who.email or words("playbook.someone")
    said = words(f"playbook.how.{origin.how}", who=who)
    sharer = words("sharing.by", name=lesson.shared_by.name) if lesson.shared_by else ""
    return " · ".join(filter(None, [said, words.day(origin.at.astimezone(zone).date()), origin.deal_name, sharer]))


def page_of(lesson: Lesson, words: Words, zone: ZoneInfo) -> str:
    conditions = lesson.conditions
    values = (
        " ".join(conditions.when.split()),
        ", ".join(conditions.topics),
        ", ".join(words(f"stage.{stage}") for stage in conditions.stages),
        ", ".join(words(f"playbook.occasion.{occasion}") for occasion in conditions.occasions),
        inert(origin_of(lesson, words, zone)),
        lesson.id,
    )
    front = (f"{words(f'playbook.label.{name}')}: {text}".rstrip() for name, text in zip(_LABELS, values, strict=True))
    parts = ["\n".join(["---", *front, "---"]), lesson.advice]
    credited = [
        f"> {inert(each.quote)} ({inert(each.speaker)} {words.day(each.at.astimezone(zone).date())})".replace("( ", "(")
        for each in lesson.evidence
    ]
    texts = ([f"> {inert(each)}"] if each else [] for each in (lesson.before, lesson.after))
    for name, lines in zip(_SECTIONS, (*texts, credited), strict=True):
        parts += [f"## {words(f'playbook.label.{name}')}", *lines] if lines else []
    return "\n\n".join(parts) + "\n"


def page_name(title: str, id_: str) -> str:
    """One that every system allows. Its end keeps it from any other, and from Windows' reserved names."""
    start = " ".join(_NOT_IN_A_NAME.sub(" ", title).split())[:_NAME_LENGTH].strip()
    return f"{start} {id_[-6:]}.md".strip()


def read_page(text: str) -> Written:
    """A page of plain text is advice that always applies. Raises `Problem`, saying what to mend."""
    text, values = text.replace("\r\n", "\n"), dict[str, str]()
    front = _FRONT.match(text)
    if not front and text.lstrip().startswith("---"):
        raise Problem("playbook.page.unclosed")
    for line in filter(str.strip, front[1].splitlines() if front else ()):
        labelled = _LABELLED.fullmatch(line)
        if not labelled or not (name := names_by_label("playbook.label", _LABELS).get(fold(labelled[1]).strip())):
            raise Problem("playbook.page.unknown_line", line=line.strip()[:80])
        values[name] = labelled[2].strip()
    headings, sections = names_by_label("playbook.label", _SECTIONS), {"advice": list[str]()}
    lines = sections["advice"]
    for line in text[front.end() if front else 0 :].splitlines():
        if line.startswith("## ") and (name := headings.get(fold(line[3:]).strip())):
            lines = sections.setdefault(name, [])
        else:
            lines.append(line)
    before, after = (" ".join(line.lstrip("> ") for line in sections.get(n, [])).strip() for n in ("before", "after"))
    advice = checked_advice("\n".join(sections["advice"]).strip().removeprefix("# "))
    return Written(advice, conditions_from(values), before, after, values.get("id", ""))


def checked_advice(advice: str) -> str:
    if not 0 < len(advice := advice.strip()) <= LONGEST_ADVICE:
        raise WrongCall("playbook.advice_needed", limit=LONGEST_ADVICE)
    return advice


def conditions_from(typed: Mapping[str, str]) -> Conditions:
    """From `when`, and from `topics`, `stages` and `occasions` with commas between. Raises `WrongCall`."""
    when, topics = " ".join(typed.get("when", "").split()), _items(typed.get("topics", ""))
    if len(topics) > _MOST_TOPICS or max(map(len, [when, *topics])) > _LONGEST_CONDITION:
        raise WrongCall("playbook.conditions_too_long", limit=_LONGEST_CONDITION, count=_MOST_TOPICS)
    stages = _chosen(typed.get("stages", ""), "stage", Stage)
    occasions = _chosen(typed.get("occasions", ""), "playbook.occasion", get_args(Occasion))
    return Conditions.model_validate({"when": when, "topics": topics, "stages": stages, "occasions": occasions})


def _items(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (" ".join(each.strip("[]\"' ").split()) for each in _COMMAS.split(text)))))


def _chosen(text: str, prefix: str, names: Iterable[str]) -> list[str]:
    meanings = names_by_label(prefix, names := list(names))
    if unknown := next((each for each in _items(text) if fold(each) not in meanings), None):
        raise WrongCall("playbook.unknown_choice", value=unknown[:80], choices=", ".join(names))
    return list(dict.fromkeys(meanings[fold(each)] for each in _items(text)))


def names_by_label(prefix: str, names: Iterable[str]) -> dict[str, str]:
    """Each name by its folded label in either language, and by itself."""
    return {
        fold(label): name
        for name in names
        for label in (name, Words("en")(f"{prefix}.{name}"), Words("ja")(f"{prefix}.{name}"))
    }
