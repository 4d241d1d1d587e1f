"""What a value stands for, by the words around it, and whether two equal values are one thing."""

import re
from collections.abc import Iterable, Sequence

from salesdesk.agent.values.wishes import Wish
from salesdesk.agent.values.writings import Spot
from salesdesk.grammar.patterns import pattern
from salesdesk.tokens import fold

# Figures that are not our price today. The first that fits decides.
_FOREIGN = {
    "competitor": pattern(
        r"競合|他社|相見積|現行|(?<![a-z])[a-z]社|\b(?:competit\w+|rivals?|incumbent|(?:other|another|current) "
        r"(?:vendor|supplier|provider|bid)s?|vendor [a-z]\b)"
    ),
    "former": pattern(
        r"旧|定価|従来|当初|前回|昨年|前年|変更前|改定前|(?:通常|標準|希望小売)(?:価格|料金)|\b(?:previous\w*|original\w*"
        r"|former\w*|old|earlier|list price|regular price|normally|rrp|msrp|last year"
        r"|instead of|down from|(?:was|were)\W*$)"
    ),
    "budget": pattern(r"予算(?!内|の範囲|に[収合])|(?<!within )(?<!under )(?<!within your )(?<!under your )\bbudget"),
    "other": pattern(
        r"削減|節約|効果|損失|売上|年商|資本金|賠償|保険|違約|上限|事例|(?<![ァ-ー])ロス|廃棄|無駄|被害|人件費|残業"
        r"|(?<!will )(?<!would )(?<!\bit )(?<!this )\bcost(?:s|ing)? (?:you|them)|\b(?:wast\w+|downtime|overtime"
        r"|sav(?:es?|ings?)|loss(?:es)?|los(?:es?|ing)|revenue"
        r"|turnover|liabilit\w+|insurance|penalt\w+|damages|capped|salar\w+|spends?|case study)\b"
    ),
}
FOREIGN = frozenset(_FOREIGN)
_FOREIGN_AFTER = pattern(
    r"[ *]*(?:\([^()0-9]{1,16}\)|の[一-鿿]{1,5}|(?:を|が)?(?:削減|節約)|(?:in |of )?(?:annual )?[a-z]+)"
)
_REPLACED = pattern(r"[ *]*(?:\([^()]{1,8}\))? ?(?:→|⇒|->|のところ|~~)")
_FROM = pattern(r"(?:から|より)、? ?[¥0-9]| (?:down )?to [$£€¥0-9]")
_OURS = pattern(r"弊社|当社|ご?提案|今回|\b(?:our|we(?! (?:were|was|had)\b)|us|proposed)\b")
_OFFERED = pattern(r"[ *]*(?:\([^()]{1,8}\))?(?:で|にて)[ごお]?(?:提供|提案|見積|導入|利用|承)")
_NEW_SUBJECT = pattern(r"する|できる|\bthe (?:fee|price|cost|total) (?:is|will)\b")
_OF_A_PRICE = pattern(r"費用|価格|料金|見積|\b(?:pric\w+|costs?|fees?|investment|quote)\b")
_TAX_NOTE = pattern(
    r"(?:消費)?税(?:[0-9]{1,2}%)?(?:込み?|抜き?|別途?|等?[をは]?(?:含|除|別))|(?:値引き?|割引)(?:適用)?[前後]|別途消費税"
    r"|(?:\b(?:incl?|excl?|ex|including|excluding|before|after|plus|with|pre|(?:in|ex)clusive of|net of)|\+)[-. ]*"
    r"(?:an? |the )?(?:[0-9.]+ ?% )?(?:sales )?(?:vat|gst|tax(?:es)?|discount)\b(?! of)|\b(?:vat|tax)[- ](?:in|ex)cl\w*"
)
_OF_MONEY = {
    "tax": pattern(r"消費税|税額|税金|税率|^税|\b(?:vat|gst|hst|tax(?:es)?)\b"),
    "discount": pattern(r"値引|割引|\b(?:discount|rebate|less|credit)\b"),
    "instalment": pattern(
        r"着手金|前金|手付|残金|中間金|分割|(?:契約|検収|納品|発注|完了)時|[0-9一二三]回目"
        r"|\b(?:deposit|instal?lments?|up-?front|balance|milestone|on (?:signing|signature|delivery|acceptance))\b"
    ),
    "subtotal": pattern(r"小計|\bsub-? ?total\b"),
    "total": pattern(
        r"合 ?計|総 ?[額計]|総費用|(?<![一-鿿])計(?![一-鿿])"
        r"|(?:見積り?|見積もり|契約|提案|請求|受注|発注|案件)(?:金額|価格|額)"
        r"|(?<!sub)(?<!sub-)(?<!sub )\btotal(?:s|l?ing)?\b|\binvestment\b|\bamount due\b"
        r"|\b(?:contract|deal) (?:value|amount|price)|\b(?:quoted?|proposed) (?:price|amount)"
    ),
}
_OF_DATES = {
    "close": pattern(
        r"受注|成約|締結|契約(?!期間|開始|終了|満了|書案)|発注|注文|クローズ|決裁|判断|決定|調印"
        r"|\b(?:clos(?:e|es|ing)|sign(?:s|ed|ing|ature)?|decision|decide|purchase order|contract date)\b"
    ),
    "valid": pattern(r"有効|\b(?:valid\w*|expir\w+)"),
    "delivery": pattern(r"納期|納品|納入|検収|出荷|完了|\b(?:deliver\w*|ship\w*|complet\w+|acceptance)"),
    "start": pattern(
        r"開始|稼働|導入|着手|キックオフ|\b(?:start\w*|begin\w*|go(?:es)?[- ]live|launch\w*|kick-? ?off|effective)"
    ),
    "payment": pattern(r"支払|請求|振込|入金|\b(?:pay\w*|invoice\w*)"),
    "issue": pattern(r"発行|作成日|見積日|提出|日付|\b(?:issued?|dated|prepared|as of|quote date)\b|^date\W*$"),
    "meeting": pattern(r"打ち?合わ?せ|会議|訪問|面談|デモ|研修|\b(?:meet\w*|call|demo|workshop|visit|training)\b"),
    "end": pattern(r"終了|満了|期間|決算|年度末|期末|\b(?:ends|term|fiscal|financial year|year[- ]end|renew\w*)\b"),
}
_CLAUSE = pattern(r"(?<![はがも])、|, |に対して?|\b(?:but|while|whereas|against|versus|vs|now|and)\b")
_WORD = pattern(r"[a-z]{3,}|[ァ-ー]{2,}|[一-鿿]{2,}")
_EMPTY_WORDS = pattern(
    r"費用|料金|価格|金額|単価|月額|年額|年間|税[抜込別]|一式|数量|合計|[費料]$|[御貴弊当]社|今回|予定|対象|場合"
    r"|^(?:the|and|for|per|our|your?|are|will|with|this|that|from|each|price|cost|fee|amount|unit|total|annual|month|year"
    r"|monthly|usd|jpy|eur|gbp|qty|quantity|item|its|comes?|remains|only|just|was|were|has|have|had|been|can|would|all"
    r"|they|their|them|these|there|which|into|over|about|within|than|also|not|any|please|number)s?$"
)
_THING_SOLD = pattern(
    r"ライセンス|保守|サポート|導入|初期|研修|教育|設定|構築|開発|機器|ハード|移行|交通|出張|保証|\b(?:licen[cs]|subscription|support"
    r"|maintenance|training|set-?up|onboarding|implementation|install|hardware|migration|travel|consult|shipping|warranty)"
)
# Words for the deal and its price. They say nothing of what a sum is for.
_OF_THE_OFFER = pattern(
    r"費用?|料金?|[金月年総]?額|価格|[単対売]価|値段|代金|[合小総]計|総|(?:消費)?税|契約|[発受]注|注文|支払|請求|合意"
    r"|投資|本件|案件|商談|一式|システム|サービス|プラン|製品|パッケージ|プロジェクト|御?見積書?|提案|見込|初年度|全体"
    r"|概算|委託|請負|\b(?:amount|(?:sub|grand )?total|value|sum|deal|contract|order|offer|quot(?:e|ation)"
    r"|propos(?:e|al)|agree(?:ment)?|accept|confirm|approv(?:e|al)|pay(?:ment|able)?|invoice|charge|rate|plan|package"
    r"|project|program(?:me)?|platform|solution|system|service|option|rollout|all[- ]in|pric(?:e|ing)|cost|fee|due|net"
    r"|investment|whole|first[- ]year|year one|opportunity(?: size)?|deal size|forecast)(?:s|e?d)?\b"
)
_A_CHARGE = pattern(
    r"価格|料金|代金|対価|見積|\b(?:price[ds]?|pricing|quot(?:e|ed|ation)|investment|fee (?:of|is|will be))\b"
    r"|(?:料|\b(?:fee|charge))は?\W*(?:\([^()]*\)\W*)?$"
)
_A_SHORT_COST = pattern(r"(?:(?<![一-鿿])|(?<=年間|月額|年額))(?!総)[一-鿿][費料](?![用金])")  # 賃料, 旅費
_WE_OFFER = pattern(r"\bwe(?:'ll| can| will| would| offer| propose)\b.* (?:for|at) ?$")
# By its tense or by whose it is, a clause tells how things stand with the customer, and offers nothing.
_OF_THEIR_AFFAIRS = pattern(
    r"(?:まし|でし|だっ|てい)た|てい(?:ます|る)|[貴御]社(?!向|へ|に|特別|限定)|先方|現[在状]|既存"
    r"|\b(?:was|were|had|came|paid|spent|(?:in|since) 20[0-9]{2}|last \w+|already|current(?:ly)?|existing|their)\b"
    r"|^\W*your?\b(?! (?:will|get|receive)\b)|\bof your\b"
)
_THE_EXTENT = pattern(r"\W*(?:対象者?|数量|仕様|scope|quantity|specification) ?:")
_ROUGHLY = pattern(r"(?:約|およそ|\b(?:about|around|roughly|nearly|some|over|up to)) ?$")
_OF_ANY_DAY = pattern(
    r"予定|期[限日]|締切|目標|見込|希望|[月火水木金土日]曜|本件|本見積書?|[御貴弊当]社|(?<=[一-鿿]{2})日"
    r"|\b(?:dates?|days?|due|deadline|expect\w*|target\w*|plan\w*|schedul\w+|estimated|until|before|later|than"
    r"|please|you|would|should|aim|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
)
_SEATS = pattern(r"id|ユーザー?|アカウント|ライセンス|シート|席|seat|user|licen[cs]e|account")
_SPANS = {"month": "月|month", "year": "年|year|yr", "week": "週|week", "day": "日|day"}


def clause_before(lead: str) -> str:
    return _CLAUSE.split(lead)[-1]


def role_of(spot: Spot, *, clause: str, after: str, column: str, heading: str) -> str:
    """All are folded. `after` is the rest of its sentence, as far as the next value of its kind."""
    is_replaced = _REPLACED.match(after) or (_FROM.match(spot.block.text[spot.end :]) and spot.kind == "money")
    if is_replaced:
        return "former"
    if spot.kind == "date":
        following = _CLAUSE.split(after)[0]
        if _FOREIGN["former"].search(clause):
            return "former"
        return _last(_OF_DATES, clause) or _first(_OF_DATES, following) or _last(_OF_DATES, f"{column} {spot.name}")
    trailing = found[0] if (found := _FOREIGN_AFTER.match(after)) else ""
    is_offered = bool(_OFFERED.match(after))
    for words in (spot.label, trailing if trailing.strip() not in ("was", "were") else ""):
        if (role := _foreign(words)) and not (is_offered and role != "former"):
            return role
    own = _TAX_NOTE.sub(" ", f"{spot.name} {clause}").strip()
    role = _last(_OF_MONEY, own) or _last(_OF_MONEY, _TAX_NOTE.sub(" ", trailing.strip()))
    if role == "total" and _OF_MONEY["tax"].search(own) and len(own) < 12:  # 消費税合計, Total VAT
        return "tax"
    if not role and spot.kind == "percent" and re.match(r" ?(?:off\b|引|オフ)", after):
        return "discount"
    if not role and (by_column := _last(_OF_MONEY, _TAX_NOTE.sub(" ", column).strip())) in ("tax", "discount"):
        return by_column
    if not (role or is_offered or _OURS.search(spot.label) or _OF_A_PRICE.search(heading)):
        return next((role for role in ("competitor", "budget") if _FOREIGN[role].search(heading)), "")
    return role


def is_of_another_matter(spot: Spot, *, after: str, heading: str, deals: str) -> bool:
    """A sum whose words name something, and nothing that is bought or paid. An equal price is then only chance."""
    if spot.kind != "money" or spot.role or spot.tax or _OF_A_PRICE.search(heading):
        return False
    around, own = f"{spot.label} {_CLAUSE.split(after)[0]}", _words(spot.label)
    if _ROUGHLY.search(spot.label) and not _OF_A_PRICE.search(around):
        return bool(own)
    # A sentence can mention training or support in passing; a label is about nothing else.
    is_sold = _THING_SOLD.search(around) and (spot.name or len(own) < 2 or all(map(_THING_SOLD.search, own)))
    is_ours = is_sold or _OF_THE_OFFER.search(around) or _WE_OFFER.search(spot.label) or _OFFERED.match(after)
    return bool(own) and not is_ours and not any(word in deals for word in own)


def is_charged(spot: Spot, *, after: str, heading: str, deals: str) -> bool:
    """It is offered, stated with or without tax, called a price, or said of nothing but the deal."""
    others = {word for word in spot.subject if word not in deals}
    if not others or _OFFERED.match(after):
        return True
    if _OF_THEIR_AFFAIRS.search(f"{spot.label} {_CLAUSE.split(after)[0]}"):
        return False
    if spot.tax or _A_CHARGE.search(spot.label) or _WE_OFFER.search(spot.label) or all(map(_is_sold, others)):
        return True
    return bool(
        _OF_THE_OFFER.search(spot.label) and (all(map(_THING_SOLD.search, others)) or _A_CHARGE.search(heading))
    )


def _is_sold(word: str) -> bool:
    """保証枠 only begins like a thing that is sold."""
    return bool(_THING_SOLD.match(word) if word.isascii() else _THING_SOLD.fullmatch(word))


def subject_of(spot: Spot, *, after: str) -> frozenset[str]:
    """What the words around a value say beyond its role and its unit."""
    words = f"{spot.label} {'' if spot.name else _CLAUSE.split(after)[0]}"
    if spot.kind == "date":
        words = _OF_DATES[spot.role].sub(" ", words) if spot.role in _OF_DATES else words
        return frozenset(_words(_OF_ANY_DAY.sub(" ", words)))
    if spot.kind == "money":
        is_labelled = spot.name or spot.role or _OF_A_PRICE.search(spot.label)
        own = (spot.name or spot.label) if is_labelled else words.partition("(")[0]
        return frozenset(_words(_OF_THE_OFFER.sub(" ", _TAX_NOTE.sub(" ", own))) | set(_A_SHORT_COST.findall(own)))
    unit = spot.unit.casefold().removesuffix("s")
    return frozenset(_words(words) - {unit, f"{unit}数", "人数"})


def same_occasion(target: Spot, equal: Sequence[Spot]) -> list[Spot]:
    """Those of the equal dates that something ties to the target. Many things happen on one day."""

    def is_bare(spot: Spot) -> bool:
        return not (spot.role or spot.subject)

    def is_tied(spot: Spot) -> bool:
        if spot.role and role and spot.role != role:
            return False
        if spot.subject and target.subject:
            is_shared = any(word in each or each in word for word in spot.subject for each in target.subject)
            return is_shared or spot.role == role == "close"
        if is_bare(spot):
            return role == "close" or roles <= {role}
        return bool(role) and spot.role == role

    roles, role = {spot.role for spot in equal} - {"", "former"}, target.role
    if is_bare(target):
        role = "close" if "close" in roles else next(iter(roles)) if len(roles) == 1 else ""
    return [spot for spot in equal if (spot.role != "former" or role == "former") and is_tied(spot)]


def _foreign(words: str) -> str:
    """A cue lapses once the sentence has turned to us: "to cut your losses we propose"."""
    for role, cue in _FOREIGN.items():
        for found in cue.finditer(words):
            rest = words[found.end() :]
            if not _NEW_SUBJECT.search(rest) and (role == "former" or not _OURS.search(rest)):
                return role
    return ""


def unit_of(spot: Spot | Wish) -> str:
    """One name for all the words that count the same thing."""
    unit = spot.unit.casefold()
    span = next((name for name, words in _SPANS.items() if re.search(words, unit) and not unit.startswith("人")), None)
    return span or ("seat" if _SEATS.match(unit) else unit.removesuffix("s"))


def is_equal(one: Spot, other: Spot) -> bool:
    if one.kind == "date" or other.kind == "date":
        return one.day == other.day and not other.is_vague
    return one.value == other.value


def is_repeat(one: Spot, other: Spot, *, is_price: bool) -> bool:
    """Of two equal figures. `is_price` if the first is that of the whole deal, which goes by many names."""
    if {one.role, other.role} & FOREIGN and one.role != other.role:
        return False
    if one.kind != other.kind and not ({one.kind, other.kind} == {"count", "number"} and _share_a_word(one, other)):
        return False
    columns = {(each.writing, each.block.table, each.block.column) for each in (one, other)}
    if one.block.table and len(columns) == 1 and not is_price and not _share_a_word(one, other, whole=True):
        return False
    if one.kind == "money":
        return _is_same_sum(one, other, is_price=is_price)
    if one.kind == "count" and other.kind == "count" and one.unit and other.unit:
        if unit_of(one) != unit_of(other):
            return {unit_of(one), unit_of(other)} <= {"seat", "名", "人", "people"} and _share_a_word(one, other)
        if unit_of(one) in _SPANS or one.value < 3:
            return _share_a_word(one, other)
        return _is_same_count(one, other)
    if one.kind == "percent" and not one.role and not _are_alike(one.subject, other.subject):
        return False
    return (one.kind == "percent" and bool(one.role) and one.role == other.role != "instalment") or (
        one.role == other.role and _share_a_word(one, other)
    )


def _is_same_count(one: Spot, other: Spot) -> bool:
    """It is said of the same thing or of nothing, is given as the offer's extent, or stands in a like sentence."""
    if not other.subject or _share_a_subject(one, other):
        return True
    if _OF_THEIR_AFFAIRS.search(other.label) or (one.name and other.name):
        return False
    mine, theirs = (_words(fold(each.block.text.replace(each.text, " "))) for each in (one, other))
    is_alike = sum(_is_among(word, mine) for word in theirs) >= max(2, len(theirs) / 2)
    return is_alike or bool(_THE_EXTENT.match(other.label))


def _is_same_sum(one: Spot, other: Spot, *, is_price: bool) -> bool:
    for mine, theirs in ((one.currency, other.currency), (one.tax, other.tax), (one.period, other.period)):
        if mine and theirs and mine != theirs:
            return False
    if is_price and other.is_apart:
        return False
    if one.is_apart != other.is_apart and _OF_A_PRICE.search((other if one.is_apart else one).label):
        return _share_a_word(one, other)
    if one.role != other.role and {one.role, other.role} & {"tax", "discount", "instalment"}:
        return False
    if is_price:
        adds_no_word = all(_is_among(word, one.subject) for word in other.subject)
        is_named_alike = adds_no_word or bool(_OF_THE_OFFER.search(other.label))
        is_tied = other.is_charged or (is_named_alike and _share_a_subject(one, other))
        is_as_long = (
            other.period != "month" or one.period == "month" or (not one.writing.is_stored and bool(other.role))
        )
        return is_tied and is_as_long
    if one.role == other.role == "instalment":
        return one.line != other.line and _share_a_word(one, other, whole=True)
    # What is named as one item is repeated only under that name, or where nothing else is spoken of.
    if _share_a_word(one, other) or not _words(other.name or other.label):
        return bool(_words(other.label)) or not other.subject or _share_a_subject(one, other)
    is_named = any(_words(each.name) or _THING_SOLD.search(each.label) for each in (one, other))
    return other.is_charged and not (is_named and _words(one.name or one.label))


def _share_a_subject(one: Spot, other: Spot) -> bool:
    """What the customer has or had is not what is offered, even in the same words."""
    if bool(_OF_THEIR_AFFAIRS.search(one.label)) != bool(_OF_THEIR_AFFAIRS.search(other.label)):
        return False
    if one.name and other.name:
        return _share_a_word(one, other)
    return any(_is_among(word, one.subject) for word in other.subject)


def _are_alike(ones: frozenset[str], others: frozenset[str]) -> bool:
    """Half the words of the shorter stand in the longer."""
    fewer, more = sorted((ones, others), key=len)
    return 2 * sum(_is_among(word, more) for word in fewer) >= len(fewer)


def _is_among(word: str, words: Iterable[str]) -> bool:
    """An English word may have another ending, and a Japanese one may be part of a compound."""
    if word.isascii():
        pairs = (sorted((word, each), key=len) for each in words)
        return any(short == long or (len(short) > 3 and long.startswith(short)) for short, long in pairs)
    return any(word in each or each in word for each in words)


def _share_a_word(one: Spot, other: Spot, *, whole: bool = False) -> bool:
    mine, theirs = (_words(each.name or each.label) for each in (one, other))
    if whole:
        return mine == theirs
    if one.name and other.name and mine - theirs and theirs - mine and len(mine & theirs) * 2 <= len(mine | theirs) - 1:
        return False  # "Basic support" and "Premium support"
    return any(_is_among(word, theirs) for word in mine)


def _words(text: str) -> set[str]:
    words = (_EMPTY_WORDS.sub("", word) for word in _WORD.findall(text.replace("set-up", "setup")))
    return {word.removesuffix("s").replace("licence", "license") for word in words if len(word) > 1}


def _last(cues: dict[str, re.Pattern[str]], text: str) -> str:
    return max(((found.end(), role) for role, cue in cues.items() for found in cue.finditer(text)), default=(0, ""))[1]


def _first(cues: dict[str, re.Pattern[str]], text: str) -> str:
    return min(((found.start(), role) for role, cue in cues.items() if (found := cue.search(text))), default=(0, ""))[1]
