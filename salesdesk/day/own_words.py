"""What the person has newly written in a mail to themselves, and whether it speaks to salesdesk."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from salesdesk.day.addressees import SIGN_OFF
from salesdesk.day.signatures import signature_in
from salesdesk.formats.subjects import without_reply_marks
from salesdesk.records.files import Mail
from salesdesk.records.profile import Profile
from salesdesk.tokens import fold

_LONGEST_ANSWER = 200  # characters
_ADDRESS = re.compile(
    r"(?i)\s*(?:(?:hey|hi|dear) )?[@＠\[【]?(?:sales ?desk|ｓａｌｅｓｄｅｓｋ|セールスデスク)(?:さん|様|へ)?"
    r"(?:[\]】\s,:、，：!！。—–]+|\.?$)(?:- )?"
)
_CHECK_IN = re.compile(r"(?i)\s*(?:check-?in|準備の確認)\s*(?:[:：]\s*|$)")
_LABEL = re.compile(r"[^:：,、\n]{1,80}[:：,、\n]\s*(?=\S)")
_NO_SUBJECT = re.compile(r"\W*(?:no subject|memo|note|reply|answer|件名なし|無題|メモ|返信|回答)?\W*")
_FOOT = re.compile(
    r"--|[-_=*─━＝]{3,}|sent (?:from|via|with|using) .{1,50}|get outlook for .*"
    r"|.{0,30}(?:iphone|ipad|android|ios|outlook|スマートフォン|スマホ|携帯|メール|galaxy|xperia).{0,20}"
    r"(?:から送信(?:しました)?|を(?:取得|入手).*)"
)
_CLOSING = re.compile(r"以上(?:です)?。?|(?:よろしく|宜しく)(?:お願い(?:いた|致)?します)?。?")
_GOOD = re.compile(
    r"(?:ok(?:ay|です)?|lgtm|yes|yep|(?:looks?|sounds?|all|thats|its)?(?:good|fine|great)(?:tome|asis|asitis)?|goahead"
    r"|approved?|noproblem|nochanges?|👍|(?:これ|それ|このまま|そのまま)?で?(?:ok|オーケー|オッケー|大丈夫|[良よい]い|結構|了解|りょうかい"
    r"|問題(?:ありません|な[しい]|無[しい]|ございません)|進めて(?:ください)?|お願いします)(?:です|しました)?|承知(?:いた)?しました|はい|確認しました)"
)
_LATER = re.compile(
    r"(?:(?:ask|remind)me|illlook|willlook|maybe)?later|notnow|snooze|(?:また)?(?:あとで|後で|後ほど|のちほど)(?:見ます|見る|確認(?:します|する)?)?"
)
_COURTESY = re.compile(
    r"\b(?:thanks|thank you|please|for|on|is|the|meeting|prep|check-?in)\b"
    r"|ありがとう(?:ございます)?|^[\s様]*(?:の件|の準備)?[はも]?|\ufe0f"
)


class OwnWords(NamedTuple):
    subject: str  # without what addresses salesdesk; empty in a reply, whose subject is not new
    body: str
    heading: str  # the subject as it stands, which may name a customer
    is_addressed: bool  # to salesdesk, or to a check-in


def own_words(mail: Mail, me: Profile) -> OwnWords:
    """Without quoted history or a signature."""
    subject, body = without_reply_marks(mail.title), _unsigned(mail.text, me)
    reply = subject != mail.title
    in_subject, in_body = _ADDRESS.match(subject) or _CHECK_IN.match(subject), _ADDRESS.match(body)
    subject = subject[in_subject.end() if in_subject else 0 :].strip()
    return OwnWords(
        subject="" if reply or _NO_SUBJECT.fullmatch(fold(subject)[:_LONGEST_ANSWER]) else subject,
        body=body[in_body.end() if in_body else 0 :].strip(),
        heading=subject,
        is_addressed=bool(in_subject or in_body),
    )


def without(text: str, names: Iterable[str]) -> str:
    text = fold(text)
    for name in sorted(filter(None, map(fold, names)), key=len, reverse=True):
        text = text.replace(name, " ")
    return text


def unlabelled(text: str, names: Iterable[str]) -> str:
    """Without a first word that only says whom it is about, as in "Hokuto: …"."""
    label = _LABEL.match(text)
    return text[label.end() :] if label and not re.search(r"\w", without(label[0], names)) else text


def answer_in(text: str) -> Literal["good", "later"] | None:
    """Only if that is all it says. `text` is folded, and has had the customer's name taken out."""
    if len(text) > _LONGEST_ANSWER or "?" in text:
        return None
    said = re.sub(r"[^\w👍]", "", _COURTESY.sub("", text))
    if said and not _GOOD.sub("", said):
        return "good"
    return "later" if _LATER.search(said) and not _GOOD.sub("", _LATER.sub("", said)) else None


def _unsigned(text: str, me: Profile) -> str:
    for signature in filter(None, (me.signature, signature_in(text, me.name))):
        if signature in text:
            text = text.rpartition(signature)[0]
    names = {"".join(fold(me.name).split()), *fold(me.name).split()}
    kept: list[str] = []
    for line in text.strip().splitlines():
        plain = fold(line).strip()
        if _FOOT.fullmatch(plain[:200]) or (kept and "".join(plain.split()) in names):
            break
        if not (kept and (SIGN_OFF.fullmatch(plain) or _CLOSING.fullmatch(plain))):
            kept.append(line)
    return "\n".join(kept).strip()
