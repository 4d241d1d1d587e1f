"""Orders to add a person. An address is needed, from the sentence or from that customer's mail and invitations."""

from collections.abc import Iterator

from salesdesk.agent.builtin.clauses import Clause
from salesdesk.agent.builtin.subjects import contacts_on, deal_of, unnamed
from salesdesk.agent.errand import Errand
from salesdesk.agent.plans import Unclear
from salesdesk.grammar.patterns import pattern
from salesdesk.records.asking import AddPerson, Plan, RecordNote
from salesdesk.records.crm import Address, Deal
from salesdesk.records.files import Event, Mail
from salesdesk.records.sources import Source
from salesdesk.tokens import fold

_ADDRESS = pattern(r"[a-z0-9_.+'-]{1,64}@[a-z0-9-]+(?:\.[a-z0-9-]+)+")
_ADDS = pattern(
    r"^(?:add|register|create|save|put|include|new (?=contact|person|stakeholder)|contact:)"
    r"|(?:(?:追加|登録)(?:して|しといて|する|で)?|(?:加え|入れ|足し)(?:て|といて))(?=$|[:、 (])|^(?:連絡先|担当者):"
)
_AS_A_CONTACT = pattern(
    r"\b(?:contacts?|people|person|stakeholders?|attendees?)\b|連絡先|担当者|関係者|コンタクト|参加者|メンバー"
)
_ROLE = pattern(
    r"\b(?:(?:head|director|vp|vice president|chief) of [a-z]+|c[efiot]o|ciso"
    r"|(?:(?!(?:their|the|our|new|an?|as|is|add|s)\b)[a-z]+ )?"
    r"(?:manager|director|lead|officer|engineer|counsel|buyer|president|analyst|architect|controller))\b"
    r"|[一-鿿ァ-ーa-z]{0,10}(?:部長|課長|係長|室長|社長|主任|専務|常務|取締役|責任者|リーダー|マネージャー?)"
)
_DEPARTMENT = pattern(r"([一-鿿ァ-ー]{1,10}(?:部|課|室)|情シス|購買|法務|経理|総務|調達|人事)(?!さん|様|さま|氏)の? ?")
_JAPANESE_NAME = pattern(
    r"([一-鿿々]{1,4}(?:[ 　]?[一-鿿々]{1,3}|[ 　][ぁ-んァ-ー]{2,4}?)?|[ァ-ー・]{2,16})"
    r"(?=さん|様|さま|氏|(?:部長|課長|係長|室長|社長|主任|専務|常務))"
)
# A kanji with an inflection after it is a verb.
_KANJI_NAME = pattern(
    r"(?>[一-鿿々]{1,4}(?:[ 　]?[一-鿿々]{1,3})?)(?![ぁ-ん])|[一-鿿々]{1,4}(?:[ 　]?[一-鿿々]{1,3})?(?=[をもは])"
)
_WORD = pattern(r"[^\W\d_][\w'’.-]*")
_LATIN = pattern(r"[A-Za-zÀ-ɏ][A-Za-zÀ-ɏ'’-]*")
_NO_NAME = pattern(
    r"a|an|the|their|our|new|as|to|on|in|at|of|for|from|is|and|with|this|that|deal|list|crm|e-?mail|address|his|her"
    r"|him|them|s"
    r"|mrs?\.?|ms\.?|dr\.?|please|too|also|who|name|called|named"
)
_FRAME = pattern(r"メール(?:アドレス)?|アドレス|先方|新しい|新規|案件")


async def add_person(errand: Errand, clause: Clause, news: Clause | None = None) -> Plan | None:
    """With a name alone, the sentence is kept as a note and the address is asked for."""
    if not (adds := _ADDS.search(clause.plain)):
        return None
    address, called = _ADDRESS.search(clause.plain), _AS_A_CONTACT.search(clause.plain)
    name, title = _person(errand, clause.without(adds.span()), is_sure=bool(address or called))
    if not name and news:
        name, title = _person(errand, news, is_sure=False)
        name = name or (_newcomer(errand, news) if called else "")
    if not name and not address:
        if called:
            raise Unclear("understanding.which_person")
        return None
    return _adding(errand, clause, name, title, address[0] if address else "")


def _adding(errand: Errand, clause: Clause, name: str, title: str | None, address: str) -> Plan:
    """`address` is the clause's own. Without one, it may stand beside the clause or in the customer's mail."""
    recall, deal = errand.recall, errand.deal or deal_of(errand)
    email, contacts = address or _address_said(errand), contacts_on(deal, recall)
    seen = _seen(errand, deal, name, email)
    known = [each for each in contacts if (email in each.emails if email else _is_called(each.name, name))]
    if known and (email or set(seen) <= set(known[0].emails)):
        return Plan(answer=recall.words("understanding.known_person", name=known[0].name))
    seen = {key: each for key, each in seen.items() if not any(key in contact.emails for contact in contacts)}
    if len(seen) == 1:
        [(email, (person, source))] = seen.items()
        cited = recall.cite(source.id, f"{person.name} <{email}>") or recall.cite(source.id, email)
        because = (cited,) if cited else ()
        name = person.name if _is_called(person.name, name) or not name else name
        if name and (because or address):
            added = AddPerson(deal=deal.id, name=name, email=email, title=title, because=() if address else because)
            return Plan(intents=(added,), evidence=because)
    if email and name and not seen:
        return Plan(intents=(AddPerson(deal=deal.id, name=name, email=email, title=title),))
    if not name:
        raise Unclear("understanding.which_person")
    key = "understanding.which_address" if len(seen) > 1 else "understanding.no_address"
    answer = recall.words(key, name=name, addresses=recall.words.either(list(seen)))
    return Plan(answer=answer, intents=(RecordNote(deal=deal.id, text=clause.text),), ending="question")


def gives_an_address(clause: Clause) -> bool:
    """ "Her address is …" belongs to the order beside it."""
    rest = _FRAME.sub("", _ADDRESS.sub("", clause.plain))
    return bool(_ADDRESS.search(clause.plain)) and all(
        _NO_NAME.fullmatch(w) or w in ("は", "です") for w in _WORD.findall(rest)
    )


def _address_said(errand: Errand) -> str:
    found = set(_ADDRESS.findall(fold(errand.text)))
    return found.pop() if len(found) == 1 else ""


def _person(errand: Errand, clause: Clause, *, is_sure: bool) -> tuple[str, str | None]:
    """Their name and role. Unless it `is_sure` that a person is meant, only what looks like a name is one."""
    clause = unnamed(clause.without_any(_ADDRESS), errand).without_any(_AS_A_CONTACT, _FRAME)
    department = _DEPARTMENT.search(clause.plain)
    is_a_surname = department and errand.deal and _seen(errand, errand.deal, department[1], "")  # 阿部, 服部
    if department and not is_a_surname and not clause.plain.startswith("長", department.end(1)):
        clause = clause.without(department.span())
    else:
        department = None
    names = [
        found
        for found in _JAPANESE_NAME.finditer(clause.text)
        if not _ROLE.fullmatch(found[0] + "部長") or clause.text[found.end() + 2 : found.end() + 3] != "の"
    ]
    named = names[-1] if names else None
    role = _ROLE.search((clause.without(named.span()) if named else clause).plain)
    title = " ".join(filter(None, [department and department[1], role and clause.words(role)])) or None
    rest = clause.without(role.span()) if role else clause
    if named or (is_sure and (named := _KANJI_NAME.search(rest.text))):
        return named[0], title
    return _latin_name(errand, rest, is_sure=is_sure, has_a_role=bool(role)), title


def _latin_name(errand: Errand, rest: Clause, *, is_sure: bool, has_a_role: bool) -> str:
    """By its capitals, or as a name in the customer's mail. Empty if there is none."""
    words = [word for word in _LATIN.findall(rest.text) if not _NO_NAME.fullmatch(word.lower())]
    capitals = [word for word in words if word[0].isupper() and not word.isupper()]
    if is_sure and not capitals and len(words) <= 3:
        return " ".join(words).title()
    is_a_name = is_sure or capitals == words or has_a_role or (len(words) <= 2 and bool(capitals))
    if is_a_name and 0 < len(capitals) <= 3:
        return " ".join(capitals[:2] if len(words) > 3 else capitals)
    is_seen = errand.deal and 0 < len(words) <= 2 and _seen(errand, errand.deal, " ".join(words), "")
    return " ".join(words) if is_seen else ""


def _newcomer(errand: Errand, news: Clause) -> str:
    """The word that opens the news, if somebody in the customer's mail is called so."""
    first = _LATIN.match(news.text)
    return first[0] if first and errand.deal and _seen(errand, errand.deal, first[0], "") else ""


def _is_called(full: str, name: str) -> bool:
    if name.isascii():
        return bool(name) and set(fold(name).split()) <= set(fold(full).replace(",", " ").split())
    return "".join(fold(full).split()).startswith("".join(fold(name).split()))


def _seen(errand: Errand, deal: Deal, name: str, email: str) -> dict[str, tuple[Address, Source]]:
    found: dict[str, tuple[Address, Source]] = {}
    for person, source in _correspondents(errand, deal):
        is_theirs = person.email and not errand.recall.directory.is_ours(person.email)
        if is_theirs and (person.email == email if email else _is_called(person.name, name)):
            found.setdefault(person.email, (person, source))
    return found


def _correspondents(errand: Errand, deal: Deal) -> Iterator[tuple[Address, Source]]:
    recall = errand.recall
    background = recall.background(deal)
    others = [source for other in background.other_deals for source in recall.background(other).sources]
    for source in (*background.sources, *filter(None, (recall.source(m.source) for m in background.meetings)), *others):
        content, author = source.content, source.placement.author if source.placement else "stranger"
        if isinstance(content, Mail) and author != "lookalike" and not content.authentication_failed:
            yield from ((person, source) for person in (content.sender, *content.to, *content.cc))
        elif isinstance(content, Event):
            yield from ((person, source) for person in content.people)
