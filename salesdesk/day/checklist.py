"""Every sentence of substance in a mail. A sentence is left out only where it is known to say nothing."""

import re
from collections.abc import Sequence

from salesdesk.day.addressees import LEGAL_FORM, SIGN_OFF
from salesdesk.day.signatures import is_sentence
from salesdesk.intake.names import name_parts
from salesdesk.reading.claims import Claim

_NOTHING = "(?!)"  # in place of a name that is not known
_ITEM = re.compile(r"^(?:[-*•]\s|[・●■①-⑳]|[(（]?\d{1,2}[.)．）](?![\dはのとをがも]))\s*")
_SALUTATION = re.compile(
    r"[^。、]{0,30}(?:様|さま|さん|先生|御中|各位)|[(（]CC.*"
    r"|(?i:(?:hi|hello|hey|dear|(?:good )?(?:morning|afternoon))\b)"
    r"(?:,? (?:[A-Z][\w.-]*|all|both|there|and)){0,4}[,.!:]?"
    r"|(?:[A-Z][\w.-]* ?){1,3},|Mr?s?\.|Dr\."
)
_COURTESY = re.compile(
    r"(?:いつも|平素[^、]{0,4})?(?:大変)?(?:お世話にな|ご無沙汰|[^、]{0,8}ご高配)[^、]{0,14}(?:、[^、]{1,20}(?:です|ます))?"
    r"|[^、\d]{0,30}(?:(?:いただき|くださり|賜り|は)、)?(?:誠に)?(?:ありがとう|有難う)ござい(?:ます|ました)"
    r"|(?:(?:以上|それでは|では|皆様|引き続き|今後とも|何卒|どうぞ|取り急ぎ|[^、\d]{0,20}(?:恐縮です|恐れ入ります|存じます"
    r"|おかけします|お手数です)が|ご(?:確認|検討|対応|査収)(?:のほど|の程)?)、?)*(?:よろしく|宜しく)お願い[^、]{0,8}"
    r"|以上(?:です)?|.{0,20}ご自愛.{0,12}|初めてご連絡.{0,6}|[初は]じ?めまして"
    r"|ご不明な?点.{0,12}ましたら、?(?:お気軽に)?[^、]{0,10}ください"
    r"|(?:many )?thanks?(?: you)?(?: again| so much| very much| in advance)?(?:,? \w+)?"
    r"(?: for(?: (?!and |but )[a-z'’]+){1,8})?"
    r"|(?:i )?hope (?:you(?:['’]re| are| had)|all is|all['’]s|this finds) [\w ]{1,24}|how are you\??"
    r"|(?:i )?look(?:ing)? forward to (?:hearing from you|your reply|it)"
    r"|(?:please |just )?let (?:me|us) know if you have any questions",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"^Sent from my|^Get Outlook|から送信$|intended (?:only|solely|recipient)|received (?:it|this\b.{0,20}) in error"
    r"|^(?:This (?:e-?mail|message)|Messages)\b.{0,60}(?:confidential|public records)"
)


def checklist(claims: Sequence[Claim], *, writer: str, company: str) -> list[str]:
    """In the writer's words, without greetings, thanks, courtesies and the signature."""
    names = [re.escape(part) for part in name_parts(writer)]
    short = [f"^{re.escape(part[:3])}[a-z]*$" for part in name_parts(writer)]
    firm = [re.escape(company) or _NOTHING, LEGAL_FORM.pattern, r" \S+(?:部|課|センター)$"]
    own = re.compile("|".join([*names, *short, *firm, "^[A-Z]{1,3}$", ",$"]))
    named = "|".join(names) or _NOTHING
    introduction = re.compile(rf"(?:[^、]{{1,24}}の)?(?:{named}) ?\w{{0,3}}(?:です|と申します|でございます)")
    texts = [claim.text for claim in claims if not _NOTICE.search(claim.text)]
    last = max((index for index, text in enumerate(texts) if is_sentence(text) or _ITEM.match(text)), default=0)
    signs = (n for n, text in enumerate(texts) if n > last and (SIGN_OFF.fullmatch(text) or own.search(text)))
    texts = texts[: next(signs, None)]
    greeted = [index for index, text in enumerate(texts[:3]) if _SALUTATION.fullmatch(text)]
    points: list[str] = []
    for index, text in enumerate(texts):
        bare = text.rstrip("。.!！ ")
        heading = greeted and index <= greeted[-1] and (index in greeted or not is_sentence(text))
        if points and points[-1].count("「") > points[-1].count("」"):
            points[-1] += text
        elif not (heading or SIGN_OFF.fullmatch(text) or _COURTESY.fullmatch(bare) or introduction.fullmatch(bare)):
            points.append(_ITEM.sub("", text))
    return [point for point in points if re.search(r"[^\W_]", point)]
