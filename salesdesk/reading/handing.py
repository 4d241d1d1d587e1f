"""What a sentence says is attached, sent or done."""

import re
from collections.abc import Iterator

from salesdesk.tokens import fold, rejoin

_PAST = (
    r"(?:sent|shared|uploaded|e?mailed|posted|shipped|returned|submitted|issued|raised|paid|delivered|d[ie]spatched"
    r"|couriered|forwarded|transferred|wired|dropped(?= .{,80}\b(?:off|into)\b)"
    r"|set up|created|provisioned|activated|booked)"
)
_DONE = re.compile(
    r"\b(?:attach(?:ed|ing)?|enclosed?|enclosing|please find|here(?:'s| is| are| you go| it is| they are)"
    r"|(?:i|we)(?:'m|'re| am| are) (?:sending|sharing|returning|forwarding)|can (?:now )?(?:download|find)"
    rf"|(?:i|we|(?:i|we)(?:'ve| have)|been|(?<!we )(?<!i )(?:was|were)|^just)(?: just| now| already| also)? {_PAST}"
    r"|(?:i|we)(?:'ve| have)?(?: just)? (?:put|popped|added|saved)(?= .{,80} (?:in|into|on|to) the (?:\w+ )?"
    r"(?:post|mail|folder|portal|drive)\b)"
    r"|(?:is|are)(?: now| all)? (?:set up|live|active|ready (?:to use|for you)|on (?:its|their) way"
    r"|in the (?:post|mail|shared folder))|(?:went|(?:has|have) gone) (?:out|off|in)|left our"
    r"|(?:is |are )?(?:below|as follows)(?=[.:]?$)|^below (?:is|are))\b"
)
_FIND = re.compile(r"\byou(?:'ll| will) find\b")
_SAME_THING = re.compile(r",? (?:which|that) (?=(?:please find|is|are|i've|i have) (?:attach|enclos))")
_IT = re.compile(r"\s*(?:it|them|both)\b")
_CLAUSE_END = re.compile(
    r"[,;:] | [-–—] |\b(?:but|so that|so|while|which|because|before|although|why|how|what|where)\b"
)
_PURPOSE = re.compile(r"(?<!link)(?<!links) to\b.*| with\b.*")
_A_CLAUSE = re.compile(r"\b(?:is|are|has|needs?|should|comes?|follows?)\b")
_NOT_NOW = re.compile(
    r"\b(?:will|shall|going to|not|never|once|if|when|tomorrow|tonight|later|shortly|soon|next week"
    r"|hoped|thought|meant|tried|forgot|unable|would|should)\b|'ll\b|n't\b"
)

_DONE_JA = re.compile(
    r"添付(?:いた|致|し|させ|の[と通]|にて|で|にまとめ)|添付[^、を]{,30}をご(?:確認|覧|参照)|同封|査収|ダウンロード(?:いただけ|でき|して|くだ)"
    r"|(?:送り?|送付|[返郵発転]送|送信|提出|共有|発行|投函|アップ(?:ロード)?|格納|納品|出荷|届け|振り?込み?|入金|送金|支払い|開設|設定|用意)"
    r"(?:いたし|致し|し|させて(?:いただ|頂)き|を?済ませ)?ました"
    r"|(?:送付|[返郵発]送|提出|発行|アップロード|納品|出荷|振り?込み?|入金|支払い?|開設|設定|準備|用意)(?:手続き)?[がはをも]?"
    r"(?:完了|整い)(?:いたし|し)?(?:ました|ております)"
    r"|(?:下記|以下|次)の(?:とお|通)り(?:です|[とに]なります|お知らせ|お送り|ご?(?:連絡|共有|報告|回答))"
)
# Japanese says "I am sending" and "I will send" alike. With a file, and no topic set apart by は, it is the first.
_WITH_A_FILE = re.compile(
    r"[^は]*?(?:(?:送り|送付|返送|提出|共有|届け|納品)(?:いたし|致し|し|申し上げ|させて(?:いただ|頂)き)?ます|(?:です|になります)[。!]?$)"
)
_CLAUSE_END_JA = re.compile(r"(?<=[すたん])が、?|ため、?|にあたり|に向け|に先立|前に")
_TOPIC_JA = re.compile(r"(?<=[一-鿿ァ-ーa-zり])(?:の件)?(?:ですが|でございますが|につきまして(?!は)|の件(?=、))、?")
_OTHER_TOPIC_JA = re.compile(
    r"^.{,80}[^にで]は、?(?=.{,80}を)(?!.{,80}(?:pdf|ファイル|データ|原本|もの|記入|[押捺]印|署名|手続き|添付)を)"
)
_REQUEST_JA = re.compile(r"(?<=[すた])ので.{,80}(?:ください|お願い|幸い|存じ).*")
_REPORTED_JA = re.compile(r"「[^「」]*(?:ました|ます)。?」")
_NOT_NOW_JA = re.compile(
    r"追って|後日|後ほど|別途|改めて|必ず|明日|来週|次第|たら|までに|ません|つもり|とのこと|そうです"
)
_COURTESY_JA = re.compile(r"申し訳(?:ござい|あり)ません|すみません|(?:この度|このたび|先日|本日|まず|今回)は")
_AHEAD = re.compile(r"\b(?:will|shall|going to|please|could|can|need)\b|'ll\b|ます|ください|まで")
_TODAY = re.compile(r"\b(?:today|this (?:morning|afternoon))\b|[本今]日|今朝")
_WENT = re.compile(rf"\b(?:{_PAST}|went)\b(?!.{{,80}}(?:[,;]| and | but | to \w+ ).{{,80}}today)|ました")


def handed_over(sentence: str, *, with_a_file: bool) -> list[str]:
    """The stretches that name what is handed over, so that a thing elsewhere in the sentence is not taken for it."""
    text = rejoin(fold(sentence)).replace("’", "'")
    return [*_english(text), *_japanese(text, with_a_file=with_a_file)]


def is_all_done(sentence: str) -> bool:
    """Whether it reports a hand-over of today's, and looks ahead to nothing."""
    text = fold(sentence).replace("’", "'")
    is_past = _TODAY.search(text) and _WENT.search(text) and not _AHEAD.search(text)
    return bool(is_past and handed_over(sentence, with_a_file=False))


def _english(text: str) -> Iterator[str]:
    """The subject and the objects of the verb."""
    text = _SAME_THING.sub(" ", _FIND.sub("please find", text))
    for clause in _CLAUSE_END.split(text):
        for cue in _DONE.finditer(clause):
            subject = clause[: cue.start()]
            first, *others = re.sub(r"^ (?:is|are|for)\b", "", clause[cue.end() :]).split(" and ")
            if not _NOT_NOW.search(f"{subject} {first}"):
                yield subject
                if _IT.match(first):
                    yield text[: text.find(clause)]
                objects = (each for each in others if not (_A_CLAUSE.search(each) or _NOT_NOW.search(each)))
                yield from (_PURPOSE.sub("", each) for each in (first, *objects))


def _japanese(text: str, *, with_a_file: bool) -> Iterator[str]:
    text = _TOPIC_JA.sub("については、", _REPORTED_JA.sub("", _COURTESY_JA.sub("", text)))
    for clause in _CLAUSE_END_JA.split(text):
        is_done = _DONE_JA.search(clause) or (with_a_file and _WITH_A_FILE.match(clause))
        if is_done and not _NOT_NOW_JA.search(clause):
            # Of two objects, or a topic and an object, the verb takes the nearer.
            said = _OTHER_TOPIC_JA.sub("", _REQUEST_JA.sub("", clause))
            yield said.split("を", said.count("を") - 1)[-1]
