"""What the head and foot of a mail show: how its reader was addressed, and the block that its writer signs with."""

import re
import unicodedata

from salesdesk.day.addressees import LEGAL_FORM, SIGN_OFF
from salesdesk.intake.names import is_japanese, name_parts

JAPANESE_TITLE = r"(?:様|さま|さん|先生|教授|[部課社所院室]長|専務|常務)"
_SENTENCE = re.compile(r"[。?？]|です|ます|ください|(?<!\S)[a-z'’]+[.!]$|(?:(?<!\S)[a-z'’]+,? .*){4}")
_RULE = re.compile(r"[^\w\s]{2,}|_{3,}")
_GREETING = re.compile(
    r"\s*(?P<hello>(?:Dear|Hi|Hello|Hey|Thanks|(?:Good [Mm]|M)orning|Good [Aa]fternoon),? )?"
    r"(?P<name>(?:(?:Mr|Mrs|Ms|Mx|Dr|Prof)\. )?[A-ZÀ-Þ][\w'’-]+(?: [A-ZÀ-Þ][\w'’-]+){0,2})(?:[,:!.\n]| ?[-–—] )"
)
_FORMAL = re.compile(r"\s*(?:Dear\b|(?:Good \w+,? )?(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof|Professor)\b|\w+-(?:san|sama)\b)")
_DEPARTMENT = re.compile(r"(?:[部課室係科]|担当|後任|グループ|チーム|センター|工場|支[店社]|営業所)$")
_BLOCK_LINES = 10


def is_sentence(line: str) -> bool:
    return bool(_SENTENCE.search(line)) and not SIGN_OFF.fullmatch(line)


def is_formal(text: str) -> bool:
    """Whether an English mail opens with "Dear" or a title."""
    return bool(_FORMAL.match(text))


def called_in_english(text: str, name: str) -> str:
    """What a mail to one person calls them. A bare first word has to resemble their `name`."""
    match = _GREETING.match(text)
    if not match or re.search(r"\b(?:All|Team|There|Everyone|Both|Sirs?|Madam)\b", match["name"]):
        return ""
    alike = any(word[:3] == part[:3] for word in match["name"].split() for part in name_parts(name))
    return match["name"] if alike or (match["hello"] and not match["hello"].startswith("Thanks")) else ""


def called_in_japanese(text: str, family: str) -> str:
    """A family name with the title that the head of a mail gives it, as in 田村先生."""
    head = "\n".join(text.strip().splitlines()[:4])
    match = re.search(rf"(?m){re.escape(family)} ?({JAPANESE_TITLE})(?:、| *$)", head)
    return family + match[1] if match else ""


def signature_in(text: str, name: str) -> str:
    """The block at the foot of a mail that has the writer's name and something more. Empty if there is none."""
    lines = [line.rstrip() for line in text.strip().splitlines()]
    whole = "".join(name.split()).casefold()
    named = (n for n, line in enumerate(lines) if n and whole in "".join(line.split()).casefold() and "@" not in line)
    start = max((n for n in named if not is_sentence(lines[n])), default=0)
    if not start:
        return ""
    end = start + 1
    while end < len(lines) and lines[end] and not is_sentence(lines[end]) and not re.match(r"P\.?S\b|追伸", lines[end]):
        end += 1
    while start > 1 and not is_sentence(above := lines[start - 1].strip()):
        if not (_RULE.fullmatch(above) or LEGAL_FORM.search(above) or _DEPARTMENT.search(above)):
            break
        start -= 1
    block = "\n".join(lines[start:end])
    more = len(re.sub(r"\W", "", block)) > len(whole)
    return block if more and end - start <= _BLOCK_LINES else ""


def japanese_company_in(text: str, family: str) -> str:
    """The company as a writer gives it in their signature or their opening words. Empty if they do not."""
    lines = unicodedata.normalize("NFKC", text).strip().splitlines()
    last = max((index for index, line in enumerate(lines) if is_sentence(line)), default=0)
    foot = [line.split() for line in lines[last + 1 :]]
    for words in foot:
        for index, word in enumerate(words):
            if LEGAL_FORM.search(word):
                return " ".join(words[: 2 if index < 2 else index + 1]) if LEGAL_FORM.fullmatch(word) else word
    naming = "\n".join(line for line in lines if f"の{family}" in line)
    said = re.search(rf"([^\s。、]+)[^。、\n]*?の{re.escape(family)}(?:です|と申します|でございます)", naming)
    if not said:
        return ""
    signed = (word for words in foot for word in words if len(word) > 2 and said[1].startswith(word))
    company = next(signed, said[1].removesuffix("本社"))
    return company if is_japanese(company) and not _DEPARTMENT.search(company) else ""
