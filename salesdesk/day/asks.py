"""What a mail asks of its reader."""

import re
from collections.abc import Sequence

from salesdesk.day.phrases import phrases
from salesdesk.grammar.times import find_times
from salesdesk.reading.claims import ASK, CERTAIN, LIKELY, SURE, Claim

_COURTESY = phrases(
    r"(?:不明|質問|不足|疑問|気になる|何か|なにか).{0,20}(?:ましたら|あれば"
    r"|あったら)[^。]{0,12}(?:連絡|知らせ|問い?合わ?せ|申し|相談|気軽|遠慮)"
    r"|^(?:(?:以上|それでは|では|引き続き|今後とも|何卒|どうぞ|取り急ぎ"
    r"|お手数[^、]{0,14}が|お忙しい[^、]{0,16}が|恐れ入りますが"
    r"|ご(?:確認|検討|対応|査収|理解|了承)(?:のほど|の程)?を?)、?)*(?:よろしく|宜しく|お願い)[^、]{0,14}$"
    r"|(?:考え|悩ま|検討さ)さ?せて(?:ください|いただきます)|ご自愛|お過ごし"
    r"|お迎えください|ご容赦|ご了承ください|ご放念|ご査収ください|お元気で|返信は?不要"
    r"|let (?:me|us) know if (?:you (?:have|need) any|there(?:'s| is| are) any|anything|that's not)"
    r"|(?:any|further) questions?,? (?:just |please )?(?:let|ask|call|shout)|(?:do not|don't) hesitate|feel free to"
    r"|^(?:how (?:are|have) you|how(?:'s| is| was) (?:it going"
    r"|your|the (?:family|weekend))|hope |i hope (?:you|all|this))"
    r"|^(?:i )?look(?:ing)? forward to|^thanks? (?:you )?in advance|no (?:need to (?:reply|respond)|reply needed)"
    r"|received (?:it|this\b.{0,20}) in error|intended recipient|^(?:いつも|平素).{0,16}(?:世話|高配)"
)
_GATHERING = r"(?:call|meeting|demo|demonstration|chat|catch-?up|walk-?through|visit|session|\d+ minutes|half an hour)"
_MEETING = phrases(
    r"候補日|(?:日程|日時|お?時間帯?)の?(?:ご?候補|ご?調整)|ご都合(?:の(?:よ"
    r"|良|い)い|は|を|いかが)|空いて(?:い|お|ま)|空き(?:状況|時間)"
    r"|(?<!先日の)(?<!前回の)(?<!先日のお)(?<!前回のお)"
    r"(?:打ち?合わ?せ|面談|ミーティング|MTG|会議|デモ(?:ンストレーション)?|訪問|来社|来訪|説明の?(?:場|機会)|お時間)"
    r"(?:の(?:場|機会|お?時間))?(?:[をはも][^、。をのはが]{0,16}|が(?=でき)|に来て|して)?"
    r"(?:お願い(?!して|した[^いく])|させて|いただ(?:け|きた)|頂(?:け"
    r"|きた)|頂戴|したい|したく|でき(?:ま|れ|な)|可能|いかが|設定|設け|しません)"
    r"|(?:電話|オンライン|Web|直接)で(?:少し|一度)?(?:お話|ご相談|ご説明)し?(?:でき|させて|いただ[けき]|したい)"
    r"|(?:時間|分)(?:ほど|程度|くらい)、?(?:お話|ご相談|ご説明)し?(?:でき|させて|いただ[けき])"
    r"|\b(?:give|spare) (?:us|me) an hour\b"
    r"|(?:お越し|お会い|来て)(?:いただ(?:け|きた|くこと)|頂け|でき|もらえ|したい)|お越しください"
    r"|\b(?:set up|schedule|arrange|book|(?<!do you )have|hop on|jump on"
    r"|get on|find|grab|do(?! you)|see|organi[sz]e|spare|like|join|give|run|show us"
    rf"|time for|up for|move|reschedule) (?:[\w-]+ ){{0,4}}{_GATHERING}\b"
    r"(?! (?:notes|recording|minutes|account|link|video|environment|unit|room|cent|log|polic|out))"
    r"|\b(?:are|would) you (?:be )?(?:free|available|around)\b|\byour availability|\bfind (?:a|some) time"
    r"|\b(?:can|could|shall|like to|love to|let's) (?:we |you )?(?:meet(?! (?:th|our|us (?:half|at|in the)))|talk|speak"
    r"|catch up|(?:come|pop|drop|stop) (?:in|out|by|over|round|up|down|and|to(?! an? ))|visit)\b"
    r"|\b(?:what|which|some|few|couple of|two|three) (?:times|slots|days|dates)\b.{0,40}\b(?:work|suit|free|call|meet)"
    r"|\b(?:times?|slots|dates)\b.{0,30}\b(?:suits?|works?) (?:for )?you"
    r"|\bwhen (?:are you free|(?:would|might) (?:suit|work|be (?:good|convenient)))"
)
_ASKING = phrases(
    r"[?？]|か[。．]?$|ください|下さい|お?願い|いただ|頂|もら|ほしい|欲しい|幸い|助かり|たい|たく"
    r"|\b(?:please|pls|kindly|need|needs|grateful|appreciate"
    r"|would like|'d like|let (?:me|us)|send (?:me|us|the)|due)\b"
)
_OUTRIGHT = phrases(
    r"(?:ご教示|教えて|お聞かせ|ご回答)(?:ください|いただ[けき]|願)|(?:ます|です|でしょう|ません)か[。？?]?$"
)
_WISH = phrases(r"たい|たく|幸い|ませんか|\b(?:like|love|keen|let's|want)\b|\?")
_FITS = phrases(r"いかが|どうで|ご都合|変更|でお願い|\b(?:work|suit|how about|what about|make|do|ok|okay)\b")
_DEMAND = phrases(
    r"[?？][」）)]?$|[てで](?:ください|下さい|ほしい|欲しい)|(?:いただ|頂)(?:きたく|きたい|け(?:ます|れば))|願います"
    r"|\b(?:i|we)(?: (?:also|still|now|will))? (?:want|need|expect|require|insist)\b(?! to (?:thank|say|let|think))"
    r"|\b(?:i|we)(?:'d| would| should) (?:also )?(?:like to know|be grateful|appreciate)|\bwants? to know"
    r"|^(?:please )?(?:send|call|ring|confirm|advise|explain|tell me|drop me|get back)\b"
)
_SOFT_REQUEST = phrases(
    r"\b(?:if|when|once|as soon as) you(?: can| could|'d| would|'re able to| are able to|'ve| have)? (?:just )?"
    r"(?:get\b.{1,40}\b(?:to (?:me|us)|over|back)|sen[dt]|share|confirm|return|sign|forward|let (?:me|us)|tell)"
    r"|\b(?:all|what) (?:i|we) need\b|\b(?:i|we)(?:'ll| just| only) need\b|\b(?:just|please) (?:send|reply|confirm)\b"
    r"|(?:お送り|ご(?:送付|返送|共有|提供|回答|返信)|お知らせ)(?:いただ|頂)(?:け(?:ましたら|れば|ると)|き次第)"
)
_MEETING_WORD = phrases(
    r"打ち?合わ?せ|面談|会議|ミーティング|訪問|来社|お伺い|伺え|お越し|デモ|説明"
    r"|候補日|日程|見学|下見|現地|立ち?会|オンライン"
    r"|\b(?:meet\w*|call|visit|demo\w*|come|invite|diary|calendar|session|survey|chat|slots?|availab\w+)\b"
)
_CHOOSING = phrases(
    r"お?選[びん]|いずれ|どちら|どれ|候補|ご都合|空いて|いかが|\b(?:which"
    r"|either|any of|pick|choose|suits?|works?|could do"
    r"|can do|free|available|options|how about)\b"
)


def asks_in(claims: Sequence[Claim]) -> list[Claim]:
    """The sentences of one mail that surely want something of its reader. Courtesies want nothing."""
    return [claim for claim in _substance(claims) if _asks(claim)]


def demands_in(claims: Sequence[Claim]) -> list[Claim]:
    """The sentences of a customer's mail that are owed an answer: asks, wishes about terms and offers of times."""
    times = offered_times(claims) if any(_CHOOSING.search(claim.text) for claim in claims) else []
    return [
        claim
        for claim in _substance(claims)
        if _asks(claim) or claim.does("bargain") >= CERTAIN or _DEMAND.search(claim.text) or claim in times
    ]


def requests_in(claims: Sequence[Claim]) -> list[Claim]:
    """What our own mail waits for. A seller often asks softly: "If you can send those, I can quote"."""
    return [claim for claim in _substance(claims) if _asks(claim) or _SOFT_REQUEST.search(claim.text)]


def asks_to_meet(claim: Claim) -> bool:
    text, asked = claim.text, claim.does("ask") >= ASK
    if re.search("ありがと|ました[。が]", text) and not asked:
        return False
    if _MEETING.search(text) and (asked or _OUTRIGHT.search(text) or (_WISH.search(text) and not claim.mentions("if"))):
        return True
    return asked and bool(_FITS.search(text)) and any(day.chance("meeting") >= SURE for day in claim.days)


def wants_a_time(claims: Sequence[Claim], *, thread: str) -> bool:
    """Whether the mail asks to meet, or offers a choice of times in a thread that speaks of meeting."""
    if any(map(asks_to_meet, _substance(claims))):
        return True
    times = offered_times(claims)
    if any(claim.text[-1] not in "。.?？" for claim in times) and _MEETING.search(thread):  # rows, as we asked
        return True
    return bool(times and any(_CHOOSING.search(claim.text) for claim in claims) and _MEETING_WORD.search(thread))


def offered_times(claims: Sequence[Claim]) -> list[Claim]:
    """The rows or sentences that name days with their hours, if there is a choice of them."""
    timed = [
        claim
        for claim in claims
        if any(day.mention.exact and day.chance("past") < LIKELY for day in claim.days)
        and (find_times(claim.text, zone="UTC") or re.search(r"午[前後]|終日|morning|afternoon|\d\.[03]0", claim.text))
        and not re.search(r"までに|\bby\b", claim.text)
    ]
    return timed if sum(len(claim.days) for claim in timed) > 1 else []


def _substance(claims: Sequence[Claim]) -> list[Claim]:
    return [c for c in claims if not (_COURTESY.search(c.text) and not c.days) and c.does("order") < LIKELY]


def _asks(claim: Claim) -> bool:
    text, chance = claim.text, claim.does("ask")
    if chance >= CERTAIN or _OUTRIGHT.search(text) or asks_to_meet(claim):
        return True
    return chance >= (ASK if text.endswith(("?", "？")) else LIKELY) and bool(_ASKING.search(text))
