"""How a reply may open. A specific opening needs strong evidence; what is merely possible is left as a blank."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from salesdesk.day.phrases import phrases
from salesdesk.reading.claims import ASK, CERTAIN, LIKELY, SURE, Act, Claim, Speech

Mood = Literal["plain", "trouble", "order", "lost", "update", "introduction", "unread"]

_GRIEVANCE = phrases(
    r"(?:障害|不具合|エラー|故障|異常|不良|破損|異音|漏れ)[がも](?:発生|出|起き|あり|見つ|続)"
    r"|(?:ログイン|接続|起動)でき(?:ず|な|ません)"
    r"|(?:届いて|直って|来て|動いて|されて)(?:おりません|いません|いない|おらず)"
    r"|(?:動|つなが|繋が|直)(?:きません|りません|らない|かない)"
    r"|遺憾|苦情|クレーム|納得(?:が?い[きか]|でき)(?:ません|ない|かね)|どうなって|どういうこと"
    r"|(?:何|なん)とかして|話が違|ではなかったの"
    r"|(?:連絡|返事|回答|説明)[がも](?:ありません|ない|なく)|困(?:ります|って)|誤請求|二重に?請求"
    r"|\b(?:unacceptable|not (?:acceptable|good enough|happy|impressed"
    r"|working|what we)|disappoint\w+|complain\w*|unhappy"
    r"|fed up|frustrat\w+|furious|appall\w+|let (?:us|me) down|(?:is|has been|went) down(?! to)|stopped working"
    r"|(?:can't|cannot|unable to) log ?in|(?:doesn't|does not|won't) (?:work(?! for)|start)|broken? down|overcharg\w+"
    r"|(?:nobody|no[ -]one) (?:has|came|turned|called|rang|answered"
    r"|told)|still (?:haven't|hasn't|not|no|waiting|have no)"
    r"|(?:charged|billed|invoiced) (?:us )?twice|(?:i|we) expect (?:you|an?|\w+ to))\b"
)
_FRICTION = phrases(
    r"至急|いまだ|未だ|またし?ても|[、 ]また\d|再発|[2-9二三]度目|[2-9二三]回目|何度も"
    r"|廃棄|損害|賠償|補償|弁償|返金|返品|解約|原因|責任者"
    r"|傷が|キズ|汚れ|割れ|欠品|誤配|遅延|交換して|やり直|残念|驚い|不満|不信|心外|改善|是正|先月も|前回も"
    r"|故障|不具合|障害|異常|不良|破損|誤[りっ]|間違|違って|止まっ"
    r"|止まり|遅れて|迷惑|支障|約束|はずで|食い違|異なって|足りません"
    r"|\b(?:yet again|(?:failed|stopped|down|late|happened) again|(?:second|third|fourth) time|refund\w*|compensat\w+"
    r"|credit note|escalat\w+|in charge of|fault\w*|fail(?:ed|ing|ure)|broken|damaged|leak\w*|wrong|incorrect|errors?"
    r"|(?:days?|weeks?|hours?|was|arrived) late|crushed|dented|scratched|mistakes?|sort (?:it|this) out|poor"
    r"|more than (?:your|the|we) (?:quot|agree)\w+|going to do about|put (?:it|this) right|surprised|dispute\w*"
    r"|outage|overdue|promised|were told|assured|explanation|urgent\w*|immediately|cancel\w*|terminat\w+|chas(?:ed|ing)"
    r"|never (?:arrived|came|turned)|(?:has|have|did)(?:n't| not) (?:arrived?|turn\w*)|supposed to)\b"
)
_OTHERS_FAULT = phrases(
    r"現行|既存|既設|他社|今の|場合|際[はの]|\b(?:current|existing|old|incumbent|previous|if|in case)\b"
)
_APOLOGY = phrases(r"ご迷惑|ご不便|お詫び|\b(?:sorry (?:about|for) (?:this|the trouble)|apologi[sz]e)")
_WARMTH = phrases(
    r"ありがと|幸い|恐縮|恐れ入|すみません|助かり|お手数|教えて|ご教示"
    r"|お聞かせ|いかが|(?:いただ|頂)け(?:ます|ない)|でき(?:ます|る)"
    r"|\b(?:thanks?|cheers|grateful|appreciate|hope|lovely|great"
    r"|good to|wishes|sorry|(?:could|can|would) (?:you|we))\b"
)
_ORDER = phrases(r"発注|注文|契約|申し?込|採用|\b(?:order|PO|go(?:ing)? ahead|signed|proceed)\b")
_ORDERING = phrases(
    r"(?:発注|注文)を?(?:いたします|致します|します|させていただきます)。|注文書を(?:添付|お送り|送付)(?:いた)?し"
    r"|\b(?:(?:take|treat|accept) this (?:e?-?mail )?as our|attached is (?:our|the)) (?:\w+ )?(?:order|PO)\b"
)
_CONDITION = phrases(r"れば|たら|なら|次第|場合|\b(?:if|once|provided|subject to)\b")
_NEWCOMER = phrases(
    r"初めて(?:ご?連絡|メール)|[初は]じ?めまして|と申します|\b(?:(?:haven't|have not|not yet) met|introduce myself"
    r"|(?:i've|i have|i am|i'm|i'll be|i will be) (?:just |recently |now )?(?:tak\w+ over|joined|the new|replac\w+))"
)
_HANDOVER = phrases(
    r"後任|引き?継[ぎぐい]|担当.{0,6}(?:変更|交代|変わ)|退職|異動"
    r"|\b(?:tak\w+ over|handing over|successor|retir\w+|my last day)\b"
)


class Opening(NamedTuple):
    """`telling` is the sentence that is owed an answer though it asks nothing."""

    mood: Mood = "plain"
    sure: bool = True
    telling: Claim | None = None


def opening_for(
    claims: Sequence[Claim], speeches: Sequence[Speech], *, several_deals: bool, stranger: bool, our_last: str
) -> Opening:
    """`claims` are the mail's own sentences, `our_last` what we wrote before it, and a `stranger` is new to us."""

    def stated(act: Act) -> Claim | None:
        sure = (each.clearest(act) for each in speeches if min(each.on_the_whole(act), each.does(act)) >= SURE)
        return next((claim for claim in sure if claim.evidence.quote in quotes), None)

    def saying(pattern: re.Pattern[str]) -> list[Claim]:
        return [claim for claim in claims if pattern.search(claim.text)]

    quotes = {claim.evidence.quote for claim in claims}
    won, lost, held = stated("won"), stated("lost"), stated("back") or stated("slip")
    grievances = [claim for claim in saying(_GRIEVANCE) if not _OTHERS_FAULT.search(claim.text)]
    friction = [claim for claim in saying(_FRICTION) if not _OTHERS_FAULT.search(claim.text)]
    apologised = bool(_APOLOGY.search(our_last))
    if grievances or friction:
        sure = len(grievances) + apologised >= 2 and len({*grievances, *friction}) >= 2 and not won
        owed = grievances or (friction if len(friction) + apologised >= 2 else [])
        return Opening("trouble", sure, next(iter(owed), won or lost or held))
    if apologised:
        return Opening("trouble", False, won or lost or held)
    if (bad := lost or held) and (won or several_deals):  # another deal may be going ahead
        return Opening("update", not won, bad)
    if lost:
        return Opening("lost", lost.does("lost") >= CERTAIN, lost)
    ordering = [claim for claim in saying(_ORDERING) if not _CONDITION.search(claim.text)]
    if ordering or won:
        return Opening("order", bool(ordering) and not held, ordering[0] if ordering else won)
    if stranger and saying(_NEWCOMER):
        return Opening("introduction", telling=next(iter(saying(_HANDOVER)), None))
    if saying(_NEWCOMER) or saying(_HANDOVER):
        return Opening("introduction", False, held)
    if held:
        return Opening("update", telling=held)
    if any(claim.does("won") >= (ASK if _ORDER.search(claim.text) else LIKELY) for claim in claims):
        return Opening("order", False)
    if any(each.on_the_whole("lost") >= LIKELY for each in speeches):
        return Opening("lost", False)
    # No list of words catches every complaint, so a mail with no friendly word is not thanked unread.
    return Opening() if saying(_WARMTH) else Opening("unread", False)
