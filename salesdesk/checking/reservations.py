"""What the rest of a mail holds against a hand-over.

Such a sentence seldom names the thing again ("it", "sections 3 to 6", "the Osaka branch"), so it is known by its kind.
"""

import re

# These have the form of a reservation and reserve nothing.
_COURTESY = re.compile(
    r"\b(?:can't|cannot) wait|\b(?:do not|don't) (?:hesitate|worry)|\bnot (?:a problem|to worry|only)"
    r"|\bwithout \w+ing the|\bthank(?:s| you) for \w+ing\b"
    r"|\b(?:sorry|apolog\w+)\b[^,.;]{0,30}\b(?:delay|wait(?:ing)?|late|slow|long(?:er)?|a while)\b"
    r"|^if (?:you|any|there|that|it|this)[^,]{0,80},(?= (?:please|just|do|let|give|call|shout|drop|ring)\b)"
    r"|\b(?:let me know|shout|tell me|call me) if\b[^,;]*"
    r"|(?:待たせ|手数|遅くな|遅れ|時間[をが])[^。、]{0,12}、?(?:大変|誠に)?(?:申し訳(?:ござい|あり)ません|すみません|失礼(?:いた)?しました)(?:でした)?"
    r"|(?:問題|異常|支障|心配|構い|かまい|差し支え|変更|必要|相違)[はも]?(?:ござい|あり)?ません|ません(?:でしょう)?か"
    r"|(?:到着|お届け|着|届く)の?予定|お待ち(?:して|申し)|[午今]前中|[ごお][多忙]{1,2}[中し]|いただけ"
)
_OUTSTANDING = re.compile(
    r"\b(?:still|yet|to follow|will follow|working on|work on|in progress|pending|delayed|tried|forgot|failed|unable"
    r"|should have|would have|meant to|too large|nearly|almost|coming|hoped|mistake"
    r"|waiting (?:for|on)|awaiting|chasing)\b"
    r"|まだ|未だ|(?:作成|準備|確認|集計|調整|手配)中|待ち|待って|漏れ|できず|ているところ|ておるところ"
    r"|(?:追って|(?<!明)後日|次第|別途|改めて)(?![^、。]{0,8}(?:相談|伺|訪問|電話|挨拶|説明|打ち?合))|予定です"
)
_LIMITED = re.compile(
    r"\b(?:only|except|however|half|missing|without|not|cannot|apart from|other than)\b|n't\b"
    r"|しか(?!るべ)|のみ|だけ|半分|ただし|以外|除[いき]|(?<!申し訳ござい)(?<!申し訳あり)(?<!すみ)ません"
)
_GONE_WRONG = re.compile(
    r"\b(?:unfortunately|sadly|afraid|bounced|rejected|declined|reversed|cancell?ed|recalled|undeliver\w+|damaged"
    r"|broken|corrupt\w*|lost|stuck (?:at|in)|held (?:up|at|by)|on hold|postponed|blocked|expired|stripped"
    r"|(?:c[ao]me|turned up|arrived|landed|is|are) back|returned to (?:us|me|sender))\b"
    r"|あいにく|生憎|残念ながら|ところが|戻って|返って|差し?戻|エラー|不達|不着|破損|紛失|止ま[っり]|保留|延期|組み?戻|取り違|手違い"
)
_TAKEN_BACK = re.compile(
    r"^(?:p\.?s\b|actually|oops|wait|hang on|correction|update\b|edit\b|追伸|追記|訂正)"
    r"|\b(?:ignore|disregard|discard|delete|scrap|scratch that|bin (?:it|that|them)|hold off|withdraw\w*|out of date"
    r"|supersed\w+|errors?|incorrect|re-?(?:send|do|issue)|just (?:noticed|reali[sz]ed|spotted|heard))\b"
    r"|破棄|削除|無視|撤回|取り?消|差し?替|誤[りっ記送]|間違|再送|送り直|作り直|なかったこと|たった今"
)
# Before the hand-over these explain the wait. After it they are about what is left to do.
_UNFINISHED = re.compile(
    r"(?:\b(?:am|is|are|been)|'m|'re) (?:\w+ly |now |just )?"
    r"(?!looking forward|hoping|attaching|enclosing|copying|\w+thing|interesting|exciting|amazing)\w{2,}ing\b"
    r"|\b(?:the rest|remain\w+|the others?|outstanding|busy with|to come|next on|for now|so far|meantime|meanwhile"
    r"|tbc|tbd|empty|placeholders?|sorry|apolog\w+|(?:will|'ll) (?:\w+ )?(?:send|forward|add|share|chase|try))\b"
    r"|残[りる]|[のた]分(?:は|に[つ関])|の(?:ほう|方)は|[一-鿿]{2}中(?:で|の|に[つて])|未[一-鿿]|空欄|現時点|ひとまず|当面"
    r"|は[^。]{,30}が[^。、]{,30}[てで](?:おり|い)ます|これから|進めて(?:おり|い)ます|申し訳|すみません|お詫び|失礼(?:いた)?しました"
)


def is_reservation(said: str, *, after_the_hand_over: bool) -> bool:
    """Whether a sentence, in plain form, limits a hand-over, undoes it, or leaves a part of it for later."""
    said = _COURTESY.sub(" ", said)
    later = (_GONE_WRONG, _TAKEN_BACK, _UNFINISHED) if after_the_hand_over else ()
    return any(kind.search(said) for kind in (_OUTSTANDING, _LIMITED, *later))


def is_undone(said: str) -> bool:
    """Of the hand-over's own sentence: "I posted it, but it came back"."""
    return bool(_GONE_WRONG.search(said) or _TAKEN_BACK.search(said))
