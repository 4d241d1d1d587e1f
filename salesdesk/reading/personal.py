"""Whether an address is plainly one person's. No list holds every desk, so the name has to show it."""

import re
import unicodedata

from salesdesk.grammar.vocabulary import common_words
from salesdesk.records.crm import Address

_INITIAL_AND_NAME = re.compile(r"[a-z](?:\.|(?<![ei])[_-])[a-z]{2,}\d*|[a-z]{3,}[._][a-z]\d*")
_JAPANESE = re.compile(
    r"(?:[一-鿿々ヶノ]{1,4} [一-鿿々ぁ-んァ-ー]{1,5}|[ァ-ー]{2,10}(?:[ ・][ァ-ー]{1,10}){1,2})(?: ?\(.*\))?"
)
_ONE_RUN = re.compile(r"[一-鿿々ヶ]{1,4}[一-鿿々ぁ-ん]{0,3}")
_A_UNIT = re.compile(
    r"(?:[^\s]{2}[部課室係所場店館局科班舎寮会]|担当|管理|受付|窓口|事務|業務|総務|経理|購買|営業|技術|品質"
    r"|共[有用]|代表)(?: |$)"
)
_AN_ACTIVITY = re.compile(r"[a-z]{3,}(?:ings?|tions?|ments?|ance|ities|ics)")
_NOT_OF_THE_NAME = re.compile(r"\(.*?\)|\b(?:dr|mr|mrs|ms|prof)\b\.?")


def is_personal(person: Address, *, wrote: bool, text: str) -> bool:
    """`wrote` says that the address sent the message, whose words are `text`."""
    local, name = person.email.partition("@")[0], unicodedata.normalize("NFKC", person.name)
    if re.search(r"[一-鿿ぁ-んァ-ー]", name):
        if _A_UNIT.search(name):
            return False
        if _JAPANESE.fullmatch(name) or _INITIAL_AND_NAME.fullmatch(local):
            return True
        # With no space in it, a name looks like any other word, until the message treats it as one.
        surname = re.escape(name[:2])
        called = rf"{surname}\S{{0,3}}?(?:様|さま|さん|氏|.長|です|と申|が担当|[をも]c|\()|の{surname}"
        return bool(_ONE_RUN.fullmatch(name) and (re.search(called, _plain(text)) or (wrote and name[:2] in text)))
    words = re.findall(r"[a-z]+", _NOT_OF_THE_NAME.sub(" ", _plain(name)).replace("'", ""))
    if not words:
        parts = local.split(".")
        named = all(part.isalpha() and len(part) > 2 and not _is_a_word(part) for part in parts)
        return bool(_INITIAL_AND_NAME.fullmatch(local)) or (len(parts) == 2 and named)
    if words[0] in person.domain and len(words) > 1 and words[-1] == local:
        return False  # a system is named after its company, as in "Ginga FileGate"
    if len(words) == 1:
        return (wrote or local != words[0]) and words[0] in local and not _is_a_word(words[0])
    first_name_first = words[::-1] if "," in name else words
    return _has_an_initial(local, words) or _is_a_full_name(first_name_first, local, text, wrote=wrote)


def _has_an_initial(local: str, words: list[str]) -> bool:
    """As in jsmith and john.s, which no desk is called."""
    letters = re.sub(r"[^a-z]", "", local)
    for word in (word for word in words if len(word) > 1 and word in letters):
        rest = letters.replace(word, "", 1)
        if 0 < len(rest) <= 2 and set(rest) <= {each[0] for each in words if each != word}:
            return True
    return False


def _is_a_full_name(words: list[str], local: str, text: str, *, wrote: bool) -> bool:
    """The address repeats the name, and the name is not made of everyday words."""
    if not 2 <= len(words) <= 4:
        return False
    first, last = words[0], words[-1]
    initials = "".join(word[0] for word in words)
    if first[:3] not in local and last[:5] not in local and local != initials and not re.search(r"\d{3}", local):
        return False
    if not any(map(_is_a_word, words)):
        return True
    # Mark Ellis and Tom Bell have one everyday word each. So has a desk, but nobody calls it by its first alone.
    alone = re.search(rf"\b{first.title()}\b(?! [A-Z])|\b(?:Mr|Mrs|Ms|Dr)\.? {last.title()}", text)
    in_the_address = first in local and (not _is_a_word(first) or (wrote and not _is_a_word(last)))
    return not all(map(_is_a_word, words)) and (in_the_address or (bool(alone) and not _is_a_word(last)))


def _is_a_word(word: str) -> bool:
    return word in common_words() or word.removesuffix("s") in common_words() or bool(_AN_ACTIVITY.fullmatch(word))


def _plain(text: str) -> str:
    """In lower case, and without accents, as an address spells it."""
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))).lower()
