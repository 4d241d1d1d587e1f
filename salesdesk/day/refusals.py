"""The words with which someone says that a day or a time will not do.

A hold is withdrawn only on a plain `REFUSAL`. A draft keeps clear of any `OBSTACLE` too, since that costs nothing.
"""

from salesdesk.day.phrases import phrases

_ENGLISH_REFUSAL = (
    r"\b(?:can't(?! wait)|cannot|can not|couldn't|won't|unable"
    r"|(?:doesn't|does not|don't|do not|no longer) (?:work|suit)"
    r"|(?:not|isn't|aren't) (?:\w+ )?(?:available|free|possible|good|great|ideal|able|going to)|no good|unavailable"
    r"|clash\w*|conflict|(?:is|are|'s|'m|am) (?:out|away|travell?ing|tied up|taken)|neither|none of)\b"
)
_JAPANESE_REFUSAL = (
    r"難し|厳し|あいにく|生憎|都合が(?:悪|つか|合わ|(?:つき|合い)(?!ます|まし|そうで|次第))"
    r"|できません|できなく|できかね|[伺行][えけ](?:ません|なく|ない)|埋まっ|先約|出張(?!所)|不在|(?<!昼)休[みま暇]|別件"
    r"|予定が入っ|不可(?!欠)|ふさがっ|塞がっ"
    r"|(?:(?<!ご)無理|(?<![a-z])ng|ダメ|だめ)(?:です(?!か)|でした(?!ら)|[にと]なり|そうです|。|$)"
)
_ENGLISH_OBSTACLE = (
    rf"{_ENGLISH_REFUSAL}|n't(?! wait)"
    r"|\b(?:not|never|except|avoid|away|off|out|busy|closed|on leave|apart from|other than|tied up)\b"
)
_JAPANESE_OBSTACLE = (
    rf"(?:{_JAPANESE_REFUSAL}|(?<!ご)無理|(?<![a-z])ng(?![a-z])|ダメ|だめ|×|以外|除[きくい]|不都合"
    r"|(?<!昼)休(?!憩|明け)|避け|外出(?!先)|埋ま|ふさが|塞が|おりません|立て込)"
    r"(?!(?<=ません)(?:か(?!ら)|でしょう))"  # お願いできませんか asks for the day
)
_HOURS = r"(?>(?:[\d\s:.~〜–時分半-]|\b(?:at|from|to(?= \d))\b|[ap]m\b)*)"
_CLAUSE_END = r"[、。,;]|でしたら|であれば|\b(?:but|and|as|because|since|if|so|unless|to|before|after|while|when)\b"

REFUSAL = phrases(f"{_ENGLISH_REFUSAL}|{_JAPANESE_REFUSAL}")
OBSTACLE = phrases(rf"{_ENGLISH_OBSTACLE}|\bleave\b|{_JAPANESE_OBSTACLE}")
ALL_BUT = phrases(r"\b(?:any|every|all)\w* [^,;.]{0,24}\bbut (?:on |the )*$")  # leading up to a day

_BEFORE_A_DAY = phrases(rf"(?:{_ENGLISH_OBSTACLE}|\b(?:instead of|rather than)\b)(?:(?!\bso\b)[^,;.]){{0,16}}$")
_AFTER_A_DAY = phrases(
    rf"(?:の[^、。]{{1,10}}ですが、)?{_HOURS}(?:(?!{_CLAUSE_END}).){{0,14}}?"
    rf"(?:{_ENGLISH_REFUSAL}|{_JAPANESE_OBSTACLE}|延期|キャンセル)"
)


def rules_out(before: str, after: str) -> bool:
    """Whether the words on either side of a day, as far as the next day that is named, speak against it."""
    return bool(_BEFORE_A_DAY.search(before) or _AFTER_A_DAY.match(after))
