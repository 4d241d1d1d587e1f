"""What a sentence says is attached, sent or done."""

import re
from collections.abc import Iterator

from salesdesk.tokens import fold, rejoin

_DONE = re.compile(
    r"\b(?:attached|attaching|enclosed?|enclosing|please find|here(?:'s| is| are| you go| it is)"
    r"|(?:i|we)(?:'m|'re| am| are) (?:sending|sharing|returning|forwarding)|can (?:now )?download"
    r"|(?:i|we|(?:i|we)(?:'ve| have)|been|(?<!we )(?<!i )(?:was|were))(?: just| now| already| also)? (?:sent|shared"
    r"|uploaded|e?mailed|posted|shipped|returned|submitted|issued|raised|paid|delivered|dispatched|couriered|set up"
    r"|created|provisioned)|went out)\b"
)
_CLAUSE_END = re.compile(
    r"[,;:] | [-–—] |\b(?:but|so that|so|while|which|because|before|although|why|how|what|where)\b"
)
_PURPOSE = re.compile(r"(?<!link)(?<!links) to\b.*| with\b.*")
_A_CLAUSE = re.compile(r"\b(?:is|are|has|needs?|should|comes?|follows?)\b")
_NOT_NOW = re.compile(
    r"\b(?:will|shall|going to|not|never|once|if|when|tomorrow|tonight|later|shortly|soon|next week)\b|'ll\b|n't\b"
)

_DONE_JA = re.compile(
    r"添付(?:いた|致|し|させ|の|にて|で)|同封|査収|ダウンロード(?:いただけ|でき|して|くだ)"
    r"|(?:送り|送付|[返郵発転]送|提出|共有|発行|投函|アップロード|格納|納品|振り?込み?|入金|完了|用意)"
    r"(?:いたし|致し|し|させて(?:いただ|頂)き)?ました"
)
# Japanese says "I am sending" and "I will send" alike. With a file, and no topic set apart by は, it is the first.
_WITH_A_FILE = re.compile(
    r"[^は]*(?:(?:送り|送付|返送|提出|共有|届け)(?:いたし|致し|し|申し上げ|させて(?:いただ|頂)き)?ます|(?:です|になります)[。!]?$)"
)
_CLAUSE_END_JA = re.compile(r"(?<=[すた])が、?|ため、?|にあたり|に向け|に先立|前に")
_NOT_NOW_JA = re.compile(r"追って|後日|後ほど|別途|改めて|必ず|明日|来週|次第|たら|までに|ません")
_COURTESY_JA = re.compile(r"申し訳(?:ござい|あり)ません|すみません|(?:この度|このたび|先日|本日|まず|今回)は")
_AHEAD = re.compile(
    r"\b(?:will|shall|going to|please|could|can|need|by (?:the )?(?:end|eod|cob|today|\d))|'ll\b"
    r"|ます|ください|まで|中に"
)


def handed_over(sentence: str, *, with_a_file: bool) -> list[str]:
    """The stretches that name what is handed over, so that a thing elsewhere in the sentence is not taken for it."""
    text = rejoin(fold(sentence)).replace("’", "'")
    return [*_english(text), *_japanese(text, with_a_file=with_a_file)]


def is_all_done(sentence: str) -> bool:
    """Whether it reports a hand-over and looks ahead to nothing."""
    return bool(handed_over(sentence, with_a_file=False)) and not _AHEAD.search(fold(sentence).replace("’", "'"))


def _english(text: str) -> Iterator[str]:
    """The subject and the objects of the verb."""
    for clause in _CLAUSE_END.split(text):
        for cue in _DONE.finditer(clause):
            subject = clause[: cue.start()]
            first, *others = re.sub(r"^ (?:is|are|for)\b", "", clause[cue.end() :]).split(" and ")
            if not _NOT_NOW.search(f"{subject} {first}"):
                yield subject
                objects = (each for each in others if not (_A_CLAUSE.search(each) or _NOT_NOW.search(each)))
                yield from (_PURPOSE.sub("", each) for each in (first, *objects))


def _japanese(text: str, *, with_a_file: bool) -> Iterator[str]:
    for clause in _CLAUSE_END_JA.split(_COURTESY_JA.sub("", text)):
        if (_DONE_JA.search(clause) or (with_a_file and _WITH_A_FILE.match(clause))) and not _NOT_NOW_JA.search(clause):
            # Of two objects, the verb takes the nearer.
            yield clause.split("を", clause.count("を") - 1)[-1]
