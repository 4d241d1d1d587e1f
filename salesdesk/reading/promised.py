"""The things that a promise is about, and whether a later sentence names the same ones."""

import re
from typing import NamedTuple

from salesdesk.intake.names import word_set
from salesdesk.tokens import fold, rejoin

_JAPANESE = re.compile(r"[ぁ-ー一-鿿]")
_WORD = re.compile(r"[a-z0-9]+(?:['’-][a-z0-9]+)*|[,.;:!?()]")
_DETERMINERS = word_set("the a an our your my their its this that these those some both all")
_PREPOSITIONS = word_set("for on about of regarding re to in with from by before at until within via into")
_VERBS = word_set(
    "send sending share provide get give return forward submit deliver email e-mail mail prepare draw put set pay "
    "raise issue have upload supply ship resend complete fill sign countersign arrange create need book circulate "
    "post courier dispatch transfer wire drop pull write compile gather activate produce"
)
_FILLERS = word_set("you us me them him her over back across up out in together through along")
_VERSIONS = word_set("revised updated new final draft completed full formal latest amended signed written")
_CONTAINERS = word_set("document file pack deck copy detail doc")
_AFTER_A_NOUN = word_set(
    "is are was were has have had will would and or but so as which we i it attached enclosed today tomorrow "
    "tonight yesterday next later now here below instead ready done sent signed promised requested discussed please "
    "no once when if earlier just again too went left gone monday tuesday wednesday thursday friday , . ; : ! ? ( )"
)
_ENDS = _PREPOSITIONS | _FILLERS | _DETERMINERS | _AFTER_A_NOUN
_SAME = {"quotation": "quote", "estimate": "quote", "agreement": "contract", "pricing": "price", "slide": "deck"}
_SHORT = {"po": "purchase order", "sow": "statement of work"}
_LEADS_TO_IT = re.compile(r"(?:attached for|(?:cop(?:y|ies)|version|draft) of|links? (?:to|for))$")

_NOUN = r"[一-鿿ァ-ーa-z0-9]{2,}"
_OBJECTS = re.compile(rf"((?:{_NOUN}(?:と|および|及び|・)[おご]?)*{_NOUN})(を|は|が|ですが|について|につきまして|の件)")
_AS_OBJECT = re.compile(
    rf"({_NOUN})り?(?:\([^()]*\)|」)?(?=[をはがもと、・]|および|で(?:す|ございます)|に(?:記入|[押捺]印|署名|なります)|一式|につ[いき]|の(?:ご?(?:準備|用意|送付|発送|報告|発行|提出|納品|設定|開設|入金|お?支払|お?振り?込)))"
)
_NO_THING = re.compile(r".*(?:[曜\d]日|[今来]週|月末|[弊御貴当]社|先方|担当|期限|様|手数)$|本日|明日|今回|次回")
# 見積もり is 見積, and 図面2部 is 図面.
_SPELLING = re.compile(
    r"(?<=[一-鿿ァ-ー])\d{1,4}[点部通枚台個冊](?=[をはと])|(?<=見積)も?り|(?<=申)し(?=込)|(?<=申込)み"
)
_TRIMMED = re.compile(r"^(?:御|改訂版?|修正版?|最新版?|正式)|(?:一式|書?案|書|集)$")


class Thing(NamedTuple):
    head: str
    qualifiers: frozenset[str] = frozenset()  # "security" in "security questionnaire"
    initials: str = ""  # "dpa" for "data processing agreement"


def things_promised(title: str) -> list[Thing]:
    """Empty if the task names nothing that could be recognised later."""
    text = _SPELLING.sub("", rejoin(fold(title)))
    return _japanese_objects(text) if _JAPANESE.search(text) else _english_objects(_words(text))


def names(sentence: str, thing: Thing) -> bool:
    """Whether the sentence is about the thing itself: not one of another kind, nor something that is for it."""
    text = _SPELLING.sub("", rejoin(fold(sentence)))
    if _JAPANESE.search(thing.head + text):
        nouns = (_trimmed(each) for each in _AS_OBJECT.findall(text))
        return any(len(noun) > 1 and (noun.endswith(thing.head) or thing.head.endswith(noun)) for noun in nouns)
    words = _words(text)
    if thing.initials and thing.initials in words:
        words = [thing.head if word == thing.initials else word for word in words]
    return any(_stem(word) == thing.head and _is_it(words, at, thing) for at, word in enumerate(words))


def mentions(text: str, thing: Thing) -> bool:
    text = _SPELLING.sub("", rejoin(fold(text)))
    return thing.head in (text if _JAPANESE.search(thing.head) else map(_stem, _words(text)))


def is_file_of(name: str, thing: Thing) -> bool:
    """A "quote request" or a 見積依頼書 is no quote: the thing must end its part of the name, but for a version."""
    name = fold(name).rpartition(".")[0]
    if _JAPANESE.search(thing.head):
        return bool(re.search(rf"{re.escape(thing.head)}[書案集]*+(?:改訂|修正|最[終新]|一式|(?![一-鿿ァ-ー]))", name))
    parts = (re.findall(r"[a-z]{2,}", part) for part in re.split(r" - |[(\[]", name))
    stems = [[_stem(word) for word in part if word not in _VERSIONS] for part in parts]
    ends = ([word for word in part if word == thing.head or word not in _CONTAINERS][-1:] for part in stems)
    return [thing.head] in ends and thing.qualifiers <= {word for part in stems for word in part}


def _is_it(words: list[str], at: int, thing: Thing) -> bool:
    following = words[at + 1] if words[at + 1 :] else "."
    if following not in _ENDS and _stem(following) not in _CONTAINERS and not re.match(r"v?\d|\w+'", following):
        return False
    start = at
    while start and (words[start - 1] not in _ENDS | _VERBS or words[start - 1] == "signed"):
        start -= 1
    own = {_stem(word) for word in words[start:at] if word not in _VERSIONS and not re.search(r"ing$|'s$|find", word)}
    own |= thing.qualifiers & set(map(_stem, words[start:at]))
    if own and thing.qualifiers and not own & thing.qualifiers:
        return False
    start -= bool(start and words[start - 1] in _DETERMINERS)
    lead = " ".join(words[max(start - 2, 0) : start])
    return not start or words[start - 1] not in _PREPOSITIONS or bool(_LEADS_TO_IT.search(lead))


def _english_objects(words: list[str]) -> list[Thing]:
    for at in (at for at, word in enumerate(words) if word in _VERBS):
        things, phrase = [], list[str]()
        for word in [*words[at + 1 :], "."]:
            if word in _VERSIONS or (not phrase and word in _FILLERS | _DETERMINERS | {"off"}):
                continue
            if word not in _ENDS and (phrase or word not in _VERBS):
                phrase.append(word)
                continue
            if phrase:
                things.append(_thing(phrase))
            if word != "and":
                break
            phrase = []
        if things:
            return things
    return []


def _thing(phrase: list[str]) -> Thing:
    stems = [_stem(word) for word in phrase]
    stems = stems[:-1] if stems[1:] and stems[-1] in _CONTAINERS else stems
    return Thing(stems[-1], frozenset(stems[:-1]), "".join(word[0] for word in phrase) if phrase[2:] else "")


def _japanese_objects(text: str) -> list[Thing]:
    found = [(nouns, mark) for nouns, mark in _OBJECTS.findall(text) if not _NO_THING.match(nouns)]
    if not found:
        return []
    nouns = next((nouns for nouns, mark in found if mark == "を"), found[-1][0])
    return [Thing(head) for noun in re.findall(_NOUN, nouns.replace("及び", "と")) if (head := _trimmed(noun))]


def _trimmed(noun: str) -> str:
    return _TRIMMED.sub("", noun)


def _words(text: str) -> list[str]:
    return [word for each in _WORD.findall(text.replace("’", "'")) for word in _SHORT.get(each, each).split()]


def _stem(word: str) -> str:
    word = re.sub(r"(?<=\w\w)ies$", "y", word)
    word = re.sub(r"(?<=\w[^s'])s$", "", word)
    return _SAME.get(word, word)
