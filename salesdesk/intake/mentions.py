"""Which customers a text is about, as against those that it mentions in passing."""

import re
from collections.abc import Sequence

from salesdesk.grammar.sentences import split_sentences
from salesdesk.intake.deal_choice import customers_parts
from salesdesk.intake.directory import Directory
from salesdesk.intake.name_index import Named
from salesdesk.intake.names import fold, word_set
from salesdesk.intake.outline import Block, ends_section, lines
from salesdesk.records.base import CompanyId
from salesdesk.records.crm import Company, Deal
from salesdesk.records.sources import Part

_COMPARISON = re.compile(
    r"競合|他社|事例|導入実績|同業|と同じ|と同様|のように|のとき|の時|の紹介|ご紹介|と比[べ較]"
    r"|\b(?:competit\w+|rival|incumbent|references?|case stud\w+|versus|vs|similar to|same as|compared?"
    r"|(?:like|as|what) we did|referred|referral)\b",
    re.IGNORECASE,
)
_OCCASIONS = word_set(
    """call meeting sync notes minutes demo visit onsite site kickoff kick discovery intro introduction check follow
    review workshop session debrief recap update status proposal quote pricing price contract renewal negotiation
    pilot trial weekly monthly quarterly annual account deal project team lunch dinner prep planning presentation
    pitch technical security legal commercial executive exec steering scoping transcript recording and with at on in
    re inc ltd corp monday tuesday wednesday thursday friday january february march april may june july august
    september october november december jan feb mar apr jun jul aug sep sept oct nov dec"""
)
_CLAUSE = re.compile(r"[^。、,;.!?\n]+(?:[.,](?=\S)[^。、,;.!?\n]+)*")


def customers_in(text: str, directory: Directory, *, is_title: bool = False) -> list[Named]:
    """The customers that a text speaks of, in order, without competitors and references."""
    found = []
    for line in text.splitlines():
        for n, clause in enumerate(_CLAUSE.findall(line) if _COMPARISON.search(line) else [line]):
            compared = _COMPARISON.search(clause)
            for named in dict.fromkeys(directory.companies_in(clause)):
                # "銀河: 競合は…" is about 銀河; "銀河の事例を紹介" is not.
                heads = named.leading and (is_title or re.match(r"[^:：]{0,40}[:：]|\s*[#■【]", clause))
                if (heads or not compared) and _is_meant(named, clause, directory, is_title=is_title):
                    found.append(named._replace(leading=named.leading and n == 0))
    return found


def _is_meant(named: Named, clause: str, directory: Directory, *, is_title: bool) -> bool:
    """Whether an English name is more than the ordinary word, or the start of another name such as Amber Valley."""
    spelling = r"\W{0,3}".join(map(re.escape, named.form.split()))
    uses = re.findall(rf"(?i:\b({spelling}))\b(?: ([A-Z][a-z]+))?", clause, re.ASCII) if named.form.isascii() else []
    if not (is_title or " " in named.form or clause.islower()) and uses and all(use.islower() for use, _ in uses):
        return False
    if named.full or not uses:
        return True
    records: list[Company | Deal] = [directory.company(named.company), *directory.deals_of(named.company)]
    own = {word for record in records for word in fold(record.name).split()} | _OCCASIONS
    return any(not following or following.lower() in own for _, following in uses)


def distinct(names: list[Named]) -> list[CompanyId]:
    return list(dict.fromkeys(named.company for named in names))


def sections_by_customer(text: str, directory: Directory, *, spoken: bool = False) -> list[tuple[CompanyId, int, int]]:
    """The stretches of an internal text that each treat one customer. What treats none, or two at once, is left out."""
    sections: list[tuple[CompanyId, int, int]] = []
    opening: Block | None = None
    for block in lines(text):
        line = text[block.start : block.end]
        names = customers_in(line, directory)
        if opening and _leaves(opening, block, text, gap=not spoken and block.start > sections[-1][2] + 1):
            opening = None
        if opening and opening.marker and not (names and names[0].leading):
            names = []
        companies = distinct(names[:1] if names and names[0].leading and block.marker else names)
        if len(companies) > 1:
            opening = None
            sections.extend(_sentences_by_customer(line, block.start, directory))
        elif companies and not (opening and sections[-1][0] == companies[0]):
            opening = block
            sections.append((companies[0], block.start, block.end))
        elif opening:
            sections[-1] = (*sections[-1][:2], block.end)
    return sections


def _leaves(opening: Block, block: Block, text: str, *, gap: bool) -> bool:
    if opening.marker:
        return ends_section(opening, block) or (opening.is_item and gap and not block.marker)
    return gap or text[block.start] == "|" or bool(block.marker and not block.is_item)


def _sentences_by_customer(line: str, offset: int, directory: Directory) -> list[tuple[CompanyId, int, int]]:
    named = ((distinct(customers_in(line[start:end], directory)), start, end) for start, end in split_sentences(line))
    return [(companies[0], offset + start, offset + end) for companies, start, end in named if len(companies) == 1]


def parts_of_sections(text: str, sections: Sequence[tuple[CompanyId, int, int]], directory: Directory) -> list[Part]:
    """A part for each deal in each customer's section."""
    return [
        part.model_copy(update={"start": start + part.start, "end": end if part.end is None else start + part.end})
        for company, start, end in sections
        for part in customers_parts(company, text[start:end], directory)
    ]
