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
    r"(?<![a-z])(?:attach\w*|enclos\w*|find|here|are|is|has|been|was|were|just|now|already|sent|sending|shar\w+"
    r"|upload\w*|e?mailed|posted|shipped|return\w*|submitted|issued|raised|paid|delivered|d[ie]spatched|couriered|set"
    r"|created|forwarded|transferred|wired|dropped|put|popped|pulled|together|activated|booked|filled|gone|left|off"
    r"|went|out|download|links?|cop(?:y|ies)|version|file|document|pdf|promised|discussed|requested|agreed|asked"
    r"|revised|updated|final|latest|current|full|completed?|signed|countersigned|review|records|both|all|its|their"
    r"|morning|afternoon|yesterday|earlier|thanks?|happy|pleased|glad|finally|last|via|from|courier|post|portal|folder"
    r"|see|message|e?mail|url|talked|spoke|mentioned|wanted|about|below|follows|ready|live|active|use|way|into|which"
    r"|finished|prepared|done|details|news|good|great|excel|spreadsheet|zip|scan(?:ned)?)(?![a-z])"
    r"|添付|同封|査収|[郵発転]送|送[信金]|発行|投函|格納|納品|出荷|入金|振込|支払|完了|完成|準備|別便|作成|記入|[押捺]印済?|署名済?|約束"
    r"|依頼(?![書状])|標記|表題|先日|昨日|今朝|要望|希望|所望|指定|電話|打ち?合わ?せ|商談|面談|案内|早速|無事|大変|手配|開設|本件|記載"
    r"|改訂版?|修正版?|最[新終]版?|正式|一式|資料|下記|以下|アップ(?:ロード)?|ダウンロード|ファイル|フォルダ|メール|リンク|データ|御"
)
# How it travels and what it is wanted for do not make it another thing.
_BY_WHAT_MEANS = re.compile(
    r"\b(?:by|via|with) (?:dhl|ups|fedex|dpd|royal mail|bacs)\b"
    r"|\b(?:by|via|as an?|in) (?:[\w-]+ ){0,2}(?:transfer|courier|post|delivery|mail|freight"
    r"|card|cheque|check|format)\b"
    r"|\bfor (?:you|your (?:\w+ )?(?:team|file|records?|review|approval|signature"
    r"|reference|information|consideration))\b(?:'s)?"
    r"|[一-鿿ァ-ー]*(?:便|書留|速達|郵便|パック|運輸|銀行振込|形式)(?:にて|で)|[御貴]社宛|指定の?口座"
)
_SHORT = re.compile(r"(?<![A-Za-z])[A-Z]{2,4}(?![A-Za-z])")


def surplus(said: str, promise: Task, situation: Situation) -> list[str]:
    """The words, in the clauses that name the promised thing, that are neither the promise's nor the parties' names."""
    stems = [stem_of(word) for word in subjects_of(promise.title)]
    names = [situation.company.name, situation.me.name, *(each.name for each in situation.contacts)]
    names += [situation.deal.name] if situation.deal else []
    known = plain(" ".join([promise.title, *names]))
    clauses = _CLAUSE_END.split(_BY_WHAT_MEANS.sub(" ", plain(said)))
    clauses = [each for each in clauses if any(stem and stem in each for stem in stems)]
    words = (word for clause in clauses for word in subjects_of(_OF_ANY_HAND_OVER.sub(" ", clause)))
    numbers = [number for clause in clauses for number in _NUMBER.findall(clause)]
    new_words = [word for word in words if stem_of(word) not in known]
    return new_words + [number for number in numbers if number not in _NUMBER.findall(known)]


def spelt_out(text: str, promise: Task) -> str:
    """The text, with the promise's own words in place of their initials: "PO" is its "purchase order"."""
    words = re.findall(r"[a-z']+", plain(promise.title))
    runs = (words[at : at + length] for length in (2, 3, 4) for at in range(len(words) - length + 1))
    nouns = (run for run in runs if subjects_of(run[0]) and subjects_of(run[-1]) and "'" not in run[0])
    meanings = {"".join(word[0] for word in run).upper(): " ".join(run) for run in nouns}
    return _SHORT.sub(lambda short: meanings.get(short[0], short[0]), text)


def stem_of(word: str) -> str:
    return word[:4] if word.isascii() else word.removeprefix("御").rstrip("書案集用")
