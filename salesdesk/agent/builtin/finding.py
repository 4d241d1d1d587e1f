"""Finds the passages that answer a question: in the pointed document, else on the deal, else anywhere."""

from collections.abc import Iterable
from typing import NamedTuple

from salesdesk.agent.builtin import passages
from salesdesk.agent.builtin.passages import Passage
from salesdesk.agent.builtin.subjects import contacts_on
from salesdesk.agent.builtin.topics import Topic, search_words, topic_of
from salesdesk.agent.errand import Errand
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.variants import comparable
from salesdesk.memory.recall import Recall
from salesdesk.records.asking import Citation, Plan
from salesdesk.records.base import DealId, Side
from salesdesk.tokens import fold

_THEY = pattern(
    r"\b(?:they|their|the (?:customer|client|prospect|buyer))\b|先方|相手|お客(?:様|さま|さん)|顧客|客先|向こう|あちら"
)
_WE = pattern(
    r"\b(?:did|have|had|what) (?:we|i) (?:\w+ )?(?:say|said|tell|told|promise|offer|quote|write|wrote|answer|propose"
    r"|commit)"
    r"|(?:弊社|当社|自社|当方|こちら|うち|私|自分|我々)(?:側)?(?:は|が|から)"
)
_SAYS = pattern(
    r"\b(?:sa(?:y|id)|t(?:ell|old)|mention|ask|wr[io]te|think|want|raise|concern|worr|comment|feel|view|need)"
    r"|言|話|仰|おっしゃ|意見|要望|懸念|反応|希望|コメント|気にし"
)
_HERE = pattern(
    r"\b(?:this|the) (?:document|doc|file|deck|sheet|pdf)\b|\bin (?:here|this (?:proposal|contract|quote))\b"
    r"|(?:この|本)(?:資料|文書|書類|ファイル|ドキュメント|提案書|契約書|見積書)"
)
_MANNER = pattern(
    r"\bhow (?:[a-z]+ly|fast|soon|often)\b|\b(?:handled|done|dealt with)\W*$"
    r"|の(?:仕方|やり方)|連絡(?=[はがっても]*(?:あ|来|き))"
)
_THIS = pattern(r"\b(?:this|that|it)\b|これ|この|ここ|それ|その")
_TITLES = pattern(r"\b(?:mrs?|ms|dr|san)\b|さん|さま|様|[部課社]長|株式会社")
_WANTS_A_FIGURE = pattern(
    r"\bwhen\b|how (?:much|many|long)|what(?:'s| is| are)|いつ|いくら|いくつ|何[年日名人台か]|どの?くらい|は\?*$"
)
_RIVALS = pattern(r"\bwho else\b.*\b(?:they|running|bidding)\b|\bup against\b|(?:他|ほか)に?は?どこ(?:と|を|から)")
_FIGURE = pattern(r"\d")
_ASKS = pattern(r"[?？]$|(?:ます|です|でしょう)か。?$")
_MOST, _NEARLY = 4, 0.72
_UNDER_A_LABEL = 0.9


class Voice(NamedTuple):
    """Whose words are asked for."""

    side: Side | None = None
    names: tuple[str, ...] = ()

    def speaks(self, passage: Passage) -> bool:
        if self.names:
            return any(name in fold(passage.speaker or passage.text) for name in self.names)
        return self.side is None or passage.side in (self.side, None)


async def find(errand: Errand, question: str) -> Plan:
    """With no passage that answers it, the answer says so and `evidence` is empty."""
    recall, asked = errand.recall, fold(question)
    is_here = bool(errand.opened and _HERE.search(asked))
    voice, about = _voice(errand, _MANNER.sub(" ", _HERE.sub(" ", asked)))
    if not topic_of(about).terms and _THIS.search(asked):
        about = errand.selected
    topic = topic_of("competitor" if _RIVALS.search(asked) else about)
    found = _best(passages.of_document(errand.opened), topic, voice, asked) if errand.opened else []
    if not found and (pointed := recall.source(errand.pointer.source)):
        found = _best(passages.of_source(pointed, errand.deal.id if errand.deal else None), topic, voice, asked)
    if not found and errand.deal and not is_here:
        found = _best(await passages.of_deal(errand, topic.touches), topic, voice, asked)
    elif not found and not is_here:
        found = _best(_anywhere(errand, about), topic, voice, asked)
    if not found and errand.unattended:
        return Plan()  # a routine that finds nothing makes no noise
    if not found:
        return Plan(answer=recall.words("understanding.none_here" if is_here else "understanding.none"))
    lines = [recall.words("understanding.found", count=len(found)), *(credited(recall, each) for each in found)]
    return Plan(answer="\n".join(lines), evidence=cited(recall, found))


async def passages_on(errand: Errand, about: str, *, elsewhere: bool = False) -> list[Passage]:
    """Of the pointed document, unless they are wanted from `elsewhere`; else of the deal."""
    topic = topic_of(about)
    here = _best(passages.of_document(errand.opened), topic, Voice(), "") if errand.opened and not elsewhere else []
    return here or _best(await passages.of_deal(errand, topic.touches), topic, Voice(), "")


def credited(recall: Recall, passage: Passage) -> str:
    """The quote, with who said it, where and when."""
    words = recall.words
    key = "in_document" if passage.in_document else "said_by" if passage.speaker else "said_in"
    day = words.day(recall.me.day_of(passage.at), today=recall.now.date())
    quote = " ".join(passage.text.split())
    return words(f"understanding.{key}", quote=quote, who=passage.speaker, title=passage.title, day=day)


def cited(recall: Recall, found: Iterable[Passage]) -> tuple[Citation, ...]:
    return tuple(dict.fromkeys(filter(None, (recall.cite(each.source, each.text) for each in found))))


def _voice(errand: Errand, asked: str) -> tuple[Voice, str]:
    """And the question without the names of people and customers, which are no topic."""
    recall, names = errand.recall, []
    deals = [errand.deal] if errand.deal else recall.deals_named_in(asked)
    side: Side | None = "us" if _WE.search(asked) else "them" if _THEY.search(asked) and _SAYS.search(asked) else None
    for named in recall.directory.companies_in(asked):
        asked, side = asked.replace(fold(named.form), " "), side or ("them" if _SAYS.search(asked) else None)
    people = [person for deal in deals for person in contacts_on(deal, recall)]
    for person, name in ((each, part) for each in people for part in fold(each.name).split() if len(part) > 1):
        if comparable(name) in comparable(asked):
            names += [name, *person.emails]  # a mail may give no name for its sender
            asked = asked.replace(name, " ")
    for deal in deals:
        asked = asked.replace(fold(deal.name), " ")
    return Voice(side, tuple(names) if side != "us" and _SAYS.search(asked) else ()), _TITLES.sub(" ", asked)


def _anywhere(errand: Errand, about: str) -> list[Passage]:
    """On the deals that the sentence names, if it names any."""
    recall, words = errand.recall, search_words(about)
    deals: list[DealId | None] = [deal.id for deal in recall.deals_named_in(errand.text)]
    return [
        passage
        for deal in deals or [None]
        for source in recall.search(words, deal=deal, any_word=True, limit=40)
        for passage in passages.of_source(source, deal)
    ]


def _best(candidates: Iterable[Passage], topic: Topic, voice: Voice, asked: str) -> list[Passage]:
    wants_a_figure, scored = bool(_WANTS_A_FIGURE.search(asked)), []
    for passage in candidates:
        if passage.is_label or not voice.speaks(passage):
            continue
        fit = max(topic.fit(passage.text), _UNDER_A_LABEL * topic.fit(f"{passage.label}\n{passage.text}"))
        if fit:
            bonus = 0.15 * (wants_a_figure and bool(_FIGURE.search(passage.text)))
            scored.append((fit + bonus - 0.1 * bool(_ASKS.search(passage.text)), passage))
    scored.sort(key=lambda pair: (-round(pair[0], 2), -pair[1].at.timestamp()))
    best: dict[str, Passage] = {}
    for score, passage in scored:
        if score >= _NEARLY * scored[0][0]:
            best.setdefault(comparable(passage.text), passage)
    return list(best.values())[:_MOST]
