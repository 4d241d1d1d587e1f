"""Which of several offers an answer picks."""

import re
import unicodedata

from salesdesk.reading.claims import ASK, LIKELY, Claim, Figure, Speech

Option = tuple[Claim, Figure]

_CHOOSING = ("agree", "option", "extra", "chosen")
_POSITIONS = {
    0: r"前者|[1一]つ目|1番目|最初の|\bformer\b|\bfirst (?:one|option)|\bthe first\b(?! of| week| year)",
    1: r"[2二]つ目|2番目|\bsecond (?:one|option)|\bthe second\b(?! of| week| year)",
    2: r"[3三]つ目|3番目|\bthird (?:one|option)",
    -1: r"後者|最後の|\blatter\b|\blast (?:one|option)",
}
_SINGLES_OUT = re.compile(r"^[A-D][.,!]|の(?:方|ほう)で")
_MIDDLE = re.compile(r"真ん中|中間の|\bmiddle\b")
_CHEAPEST = re.compile(r"安い(?:方|ほう)|\b(?:cheape(?:r|st)|smaller|lower) (?:one|option|of|plan|package)")
_DEAREST = re.compile(r"高い(?:方|ほう)|上位|\b(?:bigger|larger|dearer|pricier) (?:one|option|of|plan|package)")
_LABEL = re.compile(
    r"(?:option|alternat[eiv]+|plan|tier|package|item|案|プラン|パターン|オプション) ?([a-d1-4])(?![a-z0-9])"
    r"|(?<![a-z0-9])([a-d1-4]) ?(?:案|プラン|パターン|番|\))"
    r"|^\W{0,3}([a-d1-4])[).,:\s]"
    r"|(?<![a-z0-9])([a-d])(?=の(?:方|ほう)|で|を|に)|\b(?:with|take|for) ([b-d])\b"
)
_WORD = re.compile(r"[a-z]{4,}|[ァ-ー]{3,}|\d+ ?-?(?:[a-z]{3,4}|[一-鿿]|[かヶカ]月)|(?=([一-鿿]{2}))|[松竹梅]")
_NUMBER_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_DECLINED = re.compile(
    r"[^、。,.]{0,30}(?:ではなく|じゃなく|は見送|は不要|は[な無]し|は外し|はいりま|は要りま)"
    r"|\b(?:rather than|instead of|not|no|over|skip|without|drop|leave out|don't need) [^,.]{0,30}"
)


def picked(options: list[Option], answer: Speech, *, besides: Figure | None = None) -> tuple[Option, Claim] | None:
    """By its figure, its place in the list, its letter or its description; None if the answer fits several.

    With `besides`, it looks for a second choice beside that one.
    """
    for claim in _choosing(answer):
        text = _DECLINED.sub(" ", _plain(claim.text))
        said = {figure.mention.value for figure in claim.figures}
        option = (
            _only([each for each in options if each[1].mention.value in said and each[1] is not besides])
            or (_by_rank(options, text) if besides is None else None)
            or _by_words(options, text, besides)
        )
        if option:
            return option, claim
    return None


def _choosing(answer: Speech) -> list[Claim]:
    """The three sentences likeliest to make the choice."""
    claims = answer.claims[:50]
    choosing = [each for each in claims if each.does("accept") >= ASK or each.mentions(*_CHOOSING)]
    if answer.does("accept") < LIKELY:  # then a question about an option is only that
        choosing = [each for each in choosing if each.does("ask") < LIKELY]
    choosing = choosing or [each for each in claims if each.mentions("price") and each.does("ask") < ASK]
    choosing += [each for each in claims if _SINGLES_OUT.search(each.text) and each not in choosing]
    return sorted(choosing, key=lambda claim: -claim.does("accept"))[:3]


def _by_rank(options: list[Option], text: str) -> Option | None:
    """As in "the latter" and "the cheaper one"."""
    for index, words in _POSITIONS.items():
        if index < len(options) and re.search(words, text):
            return options[index]
    if len(options) == 3 and _MIDDLE.search(text):
        return options[1]
    for size, choose in ((_CHEAPEST, min), (_DEAREST, max)):
        if size.search(text):
            return choose(options, key=lambda option: option[1].mention.value)
    return None


def _by_words(options: list[Option], text: str, besides: Figure | None) -> Option | None:
    """By the words that only one option has, of which a letter or a number counts for three."""
    marks = _marks(text)
    # A row starts with its name, which a dearer row may repeat: "Pro: Basic and support".
    if named := _only([each for each in options if each[1] is not besides and _name(each, options) in marks]):
        return named
    descriptions = [_description(option, options) for option in options]
    telling = {mark for mark in marks if sum(mark in each for each in descriptions) == 1}
    scores = [
        0 if figure is besides else sum(3 if len(mark) == 1 else 1 for mark in own & telling)
        for (_, figure), own in zip(options, descriptions, strict=True)
    ]
    return _only([option for option, score in zip(options, scores, strict=True) if 0 < score == max(scores)])


def _only(options: list[Option]) -> Option | None:
    return options[0] if len(options) == 1 else None


def _description(option: Option, options: list[Option]) -> set[str]:
    claim, figure = option
    beside = [other.mention for each, other in options if each is claim]
    start = max((each.end for each in beside if each.end <= figure.mention.start), default=0)
    end = None if beside[-1] is figure.mention else figure.mention.start
    return _marks(_plain(claim.text[start:end].replace(figure.mention.text, " ")))


def _name(option: Option, options: list[Option]) -> str | None:
    """The word that opens the option's own row, where each row opens with another."""
    openers = [re.match(r"\W*([A-Z][a-z]{3,}|[ァ-ー]{3,})?", claim.text) for claim, _ in options]
    names = [_plain(each[1]) if each and each[1] else None for each in openers]
    return names[options.index(option)] if all(names) and len(set(names)) == len(names) else None


def _marks(text: str) -> set[str]:
    labels = {"".join(groups) for groups in _LABEL.findall(text)}
    return labels | {re.sub("[ -]", "", match[1] or match[0]) for match in _WORD.finditer(text)}


def _plain(text: str) -> str:
    text = re.sub("[①-④]", lambda match: f"案{match[0]} ", text)
    text = unicodedata.normalize("NFKC", text).lower()
    return re.sub(r"\b(?:one|two|three|four|five)(?=[ -](?:year|month|site|day))", lambda m: _NUMBER_WORDS[m[0]], text)
