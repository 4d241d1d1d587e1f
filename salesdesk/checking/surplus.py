"""What a hand-over says beyond the promise. No list could hold all that makes it another thing, so any of it counts."""

import re

from salesdesk.checking.hearing import plain
from salesdesk.records.crm import Task
from salesdesk.records.sources import Situation
from salesdesk.tokens import subjects_of

_CLAUSE_END = re.compile(r"[,;:] | [-–—] |\b(?:and|but|so)\b|、|ので|(?<=[すた])が")
_NUMBER = re.compile(r"(?<![v\d])\d+")
# Words of handing over, of courtesy, and of being the finished thing.
_OF_ANY_HAND_OVER = re.compile(
    r"\b(?:attach\w*|enclos\w*|find|here|are|is|has|been|was|were|just|now|already|sent|sending|shar\w+|upload\w*"
    r"|e?mailed|posted|shipped|return\w*|submitted|issued|raised|paid|delivered|dispatched|couriered|set|created"
    r"|went|out|download|links?|cop(?:y|ies)|version|file|document|pdf|promised|discussed|requested|agreed|asked"
    r"|revised|updated|final|latest|completed?|signed|countersigned|review|records|both|all|its|morning|afternoon"
    r"|yesterday|earlier|thanks?|happy|pleased|glad|finally|last|via|from|courier|post|portal|folder"
    r"|see|message|e?mail|url|talked|about)\b"
    r"|添付|同封|査収|[郵発転]送|発行|投函|格納|納品|入金|振込|完了|準備|別便|作成|記入|[押捺]印済?|署名済?|約束|依頼(?![書状])|標記|表題|先日|昨日"
    r"|改訂版?|修正版?|最[新終]版?|正式|一式|資料|下記|以下|アップロード|ダウンロード|ファイル|フォルダ|メール|リンク|御"
)


def surplus(said: str, promise: Task, situation: Situation) -> list[str]:
    """The words, in the clauses that name the promised thing, that are neither the promise's nor the parties' names."""
    stems = [stem_of(word) for word in subjects_of(promise.title)]
    names = [situation.company.name, situation.me.name, *(each.name for each in situation.contacts)]
    names += [situation.deal.name] if situation.deal else []
    known = plain(" ".join([promise.title, *names]))
    clauses = [each for each in _CLAUSE_END.split(plain(said)) if any(stem and stem in each for stem in stems)]
    words = (word for clause in clauses for word in subjects_of(_OF_ANY_HAND_OVER.sub(" ", clause)))
    numbers = [number for clause in clauses for number in _NUMBER.findall(clause)]
    new_words = [word for word in words if stem_of(word) not in known]
    return new_words + [number for number in numbers if number not in _NUMBER.findall(known)]


def stem_of(word: str) -> str:
    return word[:4] if word.isascii() else word.removeprefix("御").rstrip("書案")
