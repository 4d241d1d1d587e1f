"""The people that a sentence speaks of, by name or by post, before anything is known of who they are."""

import re
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from salesdesk.grammar.patterns import pattern
from salesdesk.intake.names import KANJI, KATAKANA, person_key, word_set

RANK = (
    r"(?:副|執行|代表|専務|常務)?(?:本部長|事業部長|工場長|事務長|理事長|センター長|[部課係室次社会所店院校師]長"
    r"|取締役|役員)(?:代理|補佐)?"
    r"|専務|常務|主任|責任者|リーダー|マネージャー?|オーナー|上司|上長|C[EFIOT]O"
)
POST = (
    r"(?:(?:head|director|[se]?vp|vice president|chief) of [a-z]+|c[efiotr]o|ciso|[se]?vp|head teacher|president"
    r"|director|manager|officer|lead|engineer|architect|analyst|controller|counsel|buyer|owner|founder|principal"
    r"|supervisor|boss|treasurer|bursar|chair(?:man|woman)?|(?-i:MD|GM))\b"
)
_FIELDS = pattern(
    r".*(?:製造|営業|経理|財務|総務|人事|購買|調達|資材|法務|技術|開発|企画|管理|品質|保証|生産|物流|情報|システム"
    r"|情シス|事業|業務|経営|現場|担当|看護|設備|工務|推進|統括|プロジェクト|チーム|IT|DX)|[新前現元各同]?"
)
_SURNAMES = word_set(
    """佐藤 鈴木 高橋 田中 伊藤 渡辺 山本 中村 小林 加藤 吉田 山田 佐々木 山口 松本 井上 木村 林 斎藤 清水 山崎 森
    橋本 阿部 石川 山下 中島 石井 小川 前田 岡田 長谷川 藤田 後藤 近藤 村上 遠藤 青木 坂本 斉藤 福田 太田 西村 藤井 金子
    岡本 藤原 中野 三浦 原田 中川 松田 竹内 小野 田村 中山 和田 石田 森田 上田 内田 柴田 酒井 宮崎 横山 高木 安藤 宮本
    大野 小島 谷口 今井 工藤 高田 増田 丸山 杉山 村田 大塚 新井 小山 平野 藤本 河野 上野 野口 武田 松井 岩崎
    木下 池田"""
)
_NOBODY = pattern(
    r".*(?:[皆客仕同多模異一各奥]|担当者?|[会御貴弊当各両]社|ユーザー?|ベンダー|業者|メーカー|[部課室屋])"
)
_NOUN = pattern(rf"[{KANJI}{KATAKANA}A-Z]{{1,24}}(?:さん|さま|くん)?")
_GIVEN = pattern(rf" [{KANJI}]{{1,3}}(?:さん|さま)?")
_PARTS = pattern(
    r"(?P<side>弊社|当社|御社|貴社|先方)?(?:後任|今後|現在|来月|先月|今月|本日|以降|次回)?"
    rf"(?P<unit>.{{2,}}?[部課室](?!長))?(?P<name>.*?)(?P<rank>{RANK})?(?P<polite>様|氏|殿|さん|さま|くん)?"
)
_LEAD = pattern(
    rf"(?:(?P<side>弊社|当社|うち|御社|貴社|先方)の?[ ]?)?(?P<post>[{KANJI}{KATAKANA}A-Z]{{0,12}}(?:{RANK}|[部課室]"
    r"|情シス)の? ?)?$"
)
_CAPITALS = pattern(
    r"(?<![A-Za-z'’])(?:(?:Mrs?|Ms|Dr)\.? )?(?:(?:[OD]['’]|Ma?c)?[A-Z][a-zà-ÿ]+(?:-[A-Z][a-z]+)?(?: (?=[A-Z])"
    r"|(?![A-Za-z]|-(?!san)))){1,5}"
)
_COMMON = pattern(
    r"(?:the|this|that|these|those|our|their|your|my|his|her|its?|we|they|you|he|she|an?|as|at|by|for|from|in|on|of|to"
    r"|if|and|but|so|also|now|then|when|once|since|after|before|until|with|while|please|thanks?|hi|hello|dear|yes|not?"
    r"|who|what|which|is|are|was|has|have|do|does|did|will|would|can|could|should|may|let|just|note|update|heads|good"
    r"|all|any|some|every|each|both|none|nobody|(?:some|any|every|no)(?:one|body|thing)|there|here|final|next|last|new"
    r"|legal|finance|sales|security|support|team|board|budget|price|contract|quote|demo|deal|action|owner|sign|only"
    r"|approv\w+|decision|technical|champion|effective|maybe|perhaps|sorry|today|tomorrow|yesterday|attendees|present"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august|(?:septem|octo|novem"
    r"|decem)ber|feb|apr|aug|sept?|oct|nov|dec|undersigned|\w+work|directors|partners|trustees|cabinet|council"
    r"|main|key|work|time|cost|data|\w{3,}(?:ing|ment|[ts]ions?|ity|ware)|\w{4,}ly)",
    re.IGNORECASE,
)
_A_FIRM = pattern(r"\b(?:Ltd|Inc|Corp|LLC|Group|Systems|Bank|Freight|Logistics)\b")
_BEFORE_A_THING = pattern(r"\b(?:the|in|at|our|their) $", re.IGNORECASE)
_A_POST = pattern(
    r"\b(?:(?P<whose>our|their|the|my|your) (?:new |current )?"
    rf"(?P<post>(?:(?!(?:is|to|and|of|by|our|their|the|own|as|from)\b)[a-z]+ ){{0,2}}?{POST}(?: {POST})?)"
    rf"|(?P<bare>(?:(?:IT|finance|operations|plant|sales|managing) )?{POST}))",
    re.IGNORECASE,
)
_SPEAKER = pattern(r"\b(?:I|[Mm]e|myself)\b|(?:私|わたくし|わたし|僕|小職|自分)(?![どた達事]|ごと)(?:の方|のほう)?")
_THIRD = pattern(r"\b(?:[Ss]he|[Hh]e)\b|彼女|彼(?!ら)")
_APPOSED = pattern(r",? \(?|, who is | ?\(")


Whose = Literal["own", "other", "theirs", ""]  # the speaker's side, the listener's, or the customer's
_WHOSE: dict[str, Whose] = {
    **dict.fromkeys(["our", "my", "弊社", "当社", "うち"], "own"),
    **dict.fromkeys(["your", "御社", "貴社"], "other"),
    **dict.fromkeys(["their", "先方"], "theirs"),
}


class Mention(NamedTuple):
    start: int
    end: int
    name: str = ""
    title: str = ""
    kind: Literal["name", "post", "speaker", "third"] = "name"
    whose: Whose = ""
    polite: bool = False  # so it is not the speaker


def mentions_in(text: str, *, known: Collection[str], firms: Collection[str]) -> list[Mention]:
    """In order, none overlapping. `known` are people's calling names, `firms` the words of companies and deals."""
    found = [Mention(*each.span(), kind="speaker") for each in _SPEAKER.finditer(text)]
    found += [Mention(*each.span(), kind="third") for each in _THIRD.finditer(text)]
    if not text.isascii():
        found += _japanese(text, known, firms)
    if re.search("[a-z]{2}", text):
        found += _english(text, known, firms)
    kept: list[Mention] = []
    for mention in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or kept[-1].end <= mention.start:
            kept.append(mention)
        elif kept[-1].kind == "post" and mention.end > kept[-1].end:  # 製造本部長 is the start of 製造本部長の高木様
            kept[-1] = mention
    return kept


def _japanese(text: str, known: Collection[str], firms: Collection[str]) -> Iterator[Mention]:
    for noun in _NOUN.finditer(text):
        words, end = noun[0], noun.end()
        given = _GIVEN.match(text, end)
        if given and (words in _SURNAMES or words in known) and not re.match(f" (?:{RANK})", given[0]):
            words, end = words + given[0], given.end()
        parts = _PARTS.fullmatch(words)
        assert parts, "every part is optional"
        name, rank, polite = parts["name"], parts["rank"] or "", bool(parts["polite"])
        is_known = person_key(name) in known or name.partition(" ")[0] in _SURNAMES
        lead = _LEAD.search(text, max(0, noun.start() - 24), noun.start())
        assert lead, "every part is optional"
        whose = _WHOSE.get(parts["side"] or lead["side"], "")
        if rank and not is_known and (_FIELDS.fullmatch(name) or len(name) > 4):
            post = (parts["unit"] or "") + name + rank
            yield Mention(lead.start(), end, post, post, "post", whose)
        elif name and person_key(name) not in firms:
            is_a_name = (rank or polite) and len(name) <= 8 and not (_NOBODY.fullmatch(name) or _FIELDS.fullmatch(name))
            if is_known or is_a_name:
                title = (lead["post"] or "").rstrip("の ") + (parts["unit"] or "") + rank
                note = re.match(rf" ?\(([^()]{{0,16}}(?:{RANK}|[部課室]))\)", text[end:])
                end, title = (end + note.end(), note[1]) if note else (end, title)
                yield Mention(lead.start(), end, name, title, "name", whose, polite or bool(rank))


def _english(text: str, known: Collection[str], firms: Collection[str]) -> Iterator[Mention]:
    posts = list(_A_POST.finditer(text))
    blanked = _A_POST.sub(lambda post: "_" * len(post[0]), text)
    for run in _CAPITALS.finditer(blanked):
        words = [
            word
            for word in re.finditer(r"\S+", run[0])
            if word[0].lower() in known or not (_COMMON.fullmatch(word[0]) or word[0].lower() in firms)
        ]
        if not words or len(words) > 3 or _A_FIRM.search(run[0]):
            continue
        start, end = run.start() + words[0].start(), run.start() + words[-1].end()
        if _BEFORE_A_THING.search(text, 0, start) and words[0][0].lower() not in known:
            continue
        mention = Mention(start, end, text[start:end])
        if honorific := re.match("さん|様|氏|-san", text[end:]):
            mention = mention._replace(end=end + honorific.end(), polite=True)
        for post in posts:
            titled = mention._replace(title=post["post"] or post["bare"], whose=_whose(post))
            if end <= post.start() and _APPOSED.fullmatch(text, end, post.start()):
                mention = titled._replace(end=post.end() + text.startswith((",", ")"), post.end()))
            elif post.end() <= start and text[post.end() : start] in (" ", ", "):
                mention = titled._replace(start=post.start(), end=end + text.startswith(",", end))
        yield mention
    for post in posts:
        title = post["post"] or post["bare"]
        yield Mention(*post.span(), title, title, "post", _whose(post))


def _whose(post: re.Match[str]) -> Whose:
    return _WHOSE.get((post["whose"] or "").lower(), "")
