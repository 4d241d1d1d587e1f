"""The total after we correct our own: restated, with an item added or taken out, or with its tax taken off."""

import re
from dataclasses import replace
from decimal import Decimal

from salesdesk.grammar.amendments import announces_change, names_a_change
from salesdesk.grammar.currencies import standard_tax
from salesdesk.grammar.folding import fold
from salesdesk.reading.claims import ASK, CERTAIN, LIKELY, Claim, Figure, Speech
from salesdesk.reading.prices import Price, includes_tax, price_of
from salesdesk.records.base import note

_MOST_ITEMS = 3
_OUR_ERROR = re.compile(
    r"訂正|誤|間違|違え|正しく|正しい|忘れ|漏れ|抜け|ておりませんでした|ていませんでした|二重|重複|ままでした|失礼(?:いた|致)?しました|旧版|申し訳"
    r"|\b(?:correct|mistake|error|typo|wrong|forgot|omitted|missed|skipped|left (?:\w+ )?(?:off|out)|twice|oops"
    r"|apolog|sorry|transpos|make that|scrap|comes out|should (?:have|read|be))"
)
_TOO_LOW = re.compile(
    r"忘れ|漏れ|抜け|(?:含め|入れ|入っ|含まれ|計上し)て(?:い|おり)ませんでした|加[算え]|足[しす]|上乗|[安少低]な?く(?:なって|記載|書)"
    r"|\b(?:left (?:\w+ )?(?:off|out)|forgot|omitted|missed|missing|skipped|dropped|short|too (?:low|little)|on top"
    r"|add(?:ed|ing)?\b|understat|(?:doesn't|didn't|does not|did not) include)"
)
_TOO_HIGH = re.compile(
    r"二重|重複|ダブ|[2二]回|差し?引|値引|割引|除[いくき]|引いた|[高多]く(?:なって|記載|書|計上)|余分|減[額ら]|下が|外し"
    r"|\b(?:twice|double|duplicat|too (?:high|much)|overstat|deduct|subtract|remov|discount|credit|rebate"
    r"|(?:take|taken|comes?|knock) (?:\S+ ){0,2}(?:off|out)|shouldn't (?:be|have been) (?:there|in))"
)
_ONLY_UNSAID = re.compile(
    r"(?:申し|書き|言い|伝え)(?:忘れ|漏れ)|記載が?漏れ|\b(?:forgot to (?:say|mention|tell)|have added that|missed your)"
)
_NO_CHANGE = re.compile(
    r"含まれて(?:おり|い)ます|含んで(?:おり|い)ます|変わりません|変更(?:は|も)(?:あり|ござ)|うち[^、。]{0,8}は|着手金|前金|年目|オプション|任意|ご希望(?:で|の場合)"
    r"|\b(?:already (?:in|covered)|is included|unchanged|(?:doesn't|does not) change|stays the same|optional"
    r"|deposit|of the total|after the first|if you)"
)
_HAD_TAX = re.compile(
    r"税込み?」?の?(?:金?額|価格|数字|誤|間違|でした)|税[^。]{0,8}(?:含んだ|込みの)"
    r"|\b(?:included|includes|including|inclusive of|inc\.?|had) (?:the )?(?:\S+% )?(?:vat|gst|(?:sales )?tax)"
    r"|\b(?:vat|gst|tax).inclusive"
)


def mended(speech: Speech, base: Price, *, currency: str) -> Price | None:
    """`base` is the total that we gave earlier in the thread, or the record's, which counts if the speech names it."""
    if speech.voice != "us" or speech.medium != "written":
        return None
    if not base.claims and not any(figure.mention.value == base.value for _, figure in speech.figures):
        return None
    text = fold("\n".join(claim.text for claim in speech.claims[:30])).text
    if not _OUR_ERROR.search(text) or not (announces_change(text) or speech.does("fix") >= ASK):
        return None
    by_value = {figure.mention.value: (claim, figure) for claim, figure in speech.figures}
    others = [each for value, each in by_value.items() if value != base.value]
    if any(figure.mention.per or figure.mention.period == "month" for _, figure in others):
        return None
    if whole := [each for each in others if 3 * each[1].mention.value >= base.value]:
        return None if _ONLY_UNSAID.search(text) else _restated(speech, whole, currency)
    if not others:
        return _without_tax(speech, base, currency)
    return _with_items(speech, others, base, text) if len(others) <= _MOST_ITEMS else None


def _restated(speech: Speech, whole: list[tuple[Claim, Figure]], currency: str) -> Price | None:
    whole = [each for each in whole if not includes_tax(each[1])] or whole
    claim, figure = whole[0]
    corrects = speech.does("fix") >= LIKELY or (names_a_change(claim.text) and not claim.mentions("if", "not"))
    if len(whole) > 1 or not corrects or figure.chance("total", "gross", "old") < ASK:
        return None
    # With no sign of the total that we gave, a figure that reads as an old one is not its replacement.
    if figure.role == "old" and len(speech.figures) == 1:
        return None
    return price_of(claim, figure, speech, confidence=CERTAIN, currency=currency)


def _with_items(speech: Speech, items: list[tuple[Claim, Figure]], base: Price, text: str) -> Price | None:
    if _NO_CHANGE.search(text):
        return base
    # "I forgot the discount" lowers the total, though something was forgotten.
    sign = -1 if _TOO_HIGH.search(text) else 1 if _TOO_LOW.search(_ONLY_UNSAID.sub("", text)) else 0
    if not sign or any(claim.percentages and not claim.mentions("tax") for claim in speech.claims):
        return None
    value = base.value + sign * sum(figure.mention.value for _, figure in items)
    price = replace(base, value=value, claims=(*(claim for claim, _ in items), *base.claims))
    mixed = len(items) > 1 and (sign < 0 or any(figure.chance("old") >= ASK for _, figure in items))
    gross = any(figure.mention.tax == "included" for _, figure in items)
    return price.doubted(note("reading.worked_out")) if mixed or gross else price


def _without_tax(speech: Speech, base: Price, currency: str) -> Price | None:
    claim = next((each for each in speech.claims if _HAD_TAX.search(fold(each.text).text)), None)
    if claim is None:
        return None
    rate = claim.percentages[0].mention.value if claim.percentages else standard_tax(currency)
    if not rate:
        return None
    net = base.value * 100 / (100 + Decimal(rate))
    price = replace(base, value=net.to_integral(), claims=(claim, *base.claims))
    return price if net == price.value else price.doubted(note("reading.worked_out"))
