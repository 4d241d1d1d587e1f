"""The words with which people offer, fix and call off a meeting. They match text that `plain` has folded."""

import unicodedata
from functools import lru_cache

from salesdesk.day.refusals import REFUSAL
from salesdesk.grammar.patterns import pattern
from salesdesk.reading.claims import Claim

_REMEMBERED = 2048  # sentences, each of which is heard again for every later mail of its thread
_OTHER_TOPICS = ("price", "quote", "total", "discount", "legal", "payment", "order")


@lru_cache(maxsize=_REMEMBERED)
def plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("*", "")


def is_elsewhere(claim: Claim) -> bool:
    """Whether a sentence speaks of money or papers, and not of meeting."""
    text = plain(claim.text)
    return bool(claim.figures or claim.mentions(*_OTHER_TOPICS) or PAPERS.search(text)) and not MEETING.search(text)


@lru_cache(maxsize=_REMEMBERED)
def is_a_no(text: str) -> bool:
    return any(form.search(text) for form in (REFUSAL, CANCELS, MOVES, RATHER)) and not STANDS.search(text)


MEETING = pattern(
    r"\b(?:meet(?:ings?)?(?! (?:the|your|our|that) )|call|demo(?:nstration)?|visit|workshop|session|catch[- ]?up"
    r"|review|walk-?through|chat|talk"
    r"|speak|presentation|appointment|kick-?off|lunch|zoom|teams|see you|come (?:by|in|over)|be there|sync|room)\b"
    r"|打ち?合わ?せ|ミーティング|会議|面談|商談|訪問|伺[いうえっ]|来社|来訪|お越し|デモ(?!機)|説明|定例|mtg|見学|お時間"
    r"|(?<![答信事絡注]を)お待ちして|お電話|お目にかか|お会い|プレゼン|お邪魔|キックオフ|顔合わ?せ"
)
OFFERS = pattern(
    r"\?|\b(?:how about|what about|(?:could|can|shall) (?:we|you|i)|(?:i|we) (?:could|can)|would|free|availab\w+"
    r"|propos\w+|suggest\w*|if|let me know|any of|either|options?|slots?|(?:'d|would) like|please confirm)\b"
    r"|いかが|如何|でしょうか|ますか|ませんか|ですか|候補|ご都合|空いて|空き|可能で|でしたら|であれば|なら|できれば"
    r"|ければ"
    r"|いずれ|希望|幸いです|ご検討"
)
UNSETTLED = pattern(
    r"\b(?:tentative\w*|provisional\w*|pencil\w*|tb[cd]|to be confirmed|might|maybe|perhaps|probably|possibly|hopefully"
    r"|should (?:work|be)|not sure|subject to|pending|(?:let me|i'll|i will|need to|have to) (?:double[- ])?"
    r"(?:check|confirm|see|ask)|(?:get|come) back to you (?:on|about|to confirm)|will confirm|not (?:yet )?confirmed)\b"
    r"|仮(?:で|に|押|置|予|の|決)|\(仮\)|暫定|未定|未確定|調整中|で調整|調整(?:し|いた|のうえ|の上)|かもしれ|おそらく"
    r"|たぶん|多分"
    r"|確認(?:のうえ|の上|して(?:から|、|折|改|ご連絡|お返)|し、|中|後|(?:いた|致)?します|でき次第)|聞いてみ"
    r"|お待ち(?:ください|いただ)|検討(?:いた|致)?します|持ち帰"
)
CANCELS = pattern(
    r"\b(?:cancel\w*|call(?:ed|ing)? (?:\w+ ){0,3}off|postpon\w+|(?:is|'s) off|scrap|put (?:\w+ ){0,3}(?:off|on hold)"
    r"|not going ahead|rain ?check)\b|中止|延期|キャンセル|取りやめ|取り止め|見送[らりる]|見合わせ|白紙|なしで"
    r"|バラ[しさ]"
)
MOVES = pattern(
    r"\b(?:reschedul\w+|rearrang\w+|(?:mov(?:e|ed|ing)|push(?:ed)?|shift(?:ed)?|changed?|switch(?:ed)?) "
    r"(?:it|this|that|our|the|to|from|back|\w+day)(?! (?:quote|price|order|contract|deadline|agenda|room|venue))"
    r"|(?:bring|brought) (?:\w+ ){0,3}forward|instead|another (?:time|day|date))\b"
    r"|リスケ|再調整|(?:日程|日時|時間|時刻|[日時分半\d)])(?:開始)?(?:[をのにへ]|からに)ご?(?:変更|改め)|ずら[しさせ]"
    r"|繰り[上下]げ|別の?日"
)
STANDS = pattern(
    r"\b(?:no need to|don't|do not|not|won't) (?:\w+ )?(?:cancel|move|resched|postpon|chang)|\bin case\b"
    r"|\bif (?:anything|something|plans|you (?:need|have) to|(?:\w+ ){1,2}(?:can't|cannot|doesn't|no longer))"
    r"|\bshould you\b|cancellation (?:fee|polic|term|clause)"
    r"|(?:変更|中止|延期|キャンセル)(?:は|の必要は)?(?:あり|ござい|し|いたし)ません"
    r"|変更な[くし]|予定(?:どお|通)り|場合|際は|ましたら|ようでしたら|キャンセル(?:料|ポリシー|規定)"
)
YES = pattern(
    r"^\W*(?:yes|yep|sure|ok(?:ay)?|great|perfect|done|agreed|absolutely|of course"
    r"|certainly)\b(?! (?:to|question|news|work|job|meeting|talking|chatting))"
    r"|\b(?:works?(?= for| well| fine| great| perfectly| best|\W*$|,)|suits?"
    r"|(?:sounds?|looks?) (?:good|great|fine|perfect)"
    r"|(?:is|'s|are|be) (?:fine|good|great|perfect|best|better|ideal|ok(?:ay)?)|let's (?:do|go|take|say|meet|make|book)"
    r"|(?:i|we)(?:'ll| will) take|go (?:with|for)|it is\W*$|no problem|confirmed|see you"
    r"|(?:talk|speak) (?:to you )?then"
    r"|(?:i|we) can (?:do|make)|in (?:my|the) (?:diary|calendar)|count me in|prefer|book it"
    r"|send (?:you |over )?(?:an?|the) (?:\w+ )?invit\w+)\b|(?:,|\d|[ap]m|day) please\W*$"
    r"|^はい|承知|了解|かしこまり|承りま|問題(?:ござい|あり)ません|問題な[いく]|大丈夫|結構です|構いません"
    r"|差し支え(?:ござい|あり)ません"
    r"|(?:で|に|から|より|にて|を)、?(?:ぜひ|是非)?(?:よろしく)?お願い|お待ちして|伺います|お伺い(?:いた|致)?します"
    r"|でokです"
    r"|(?:にし|で進め)(?:ましょう|ます)|を希望"
)
# It says yes to a time, and to nothing else that the mail before it held.
YES_TO_THE_TIME = pattern(
    r"\b(?:see you|then|that (?:time|slot|day|date|works)|works for|suits?|in (?:my|the) (?:diary|calendar)|be there)\b"
    r"|日時|日程|その(?:日|時間)|お時間|当日|(?<![答信事絡注]を)お待ちして|伺い"
)
CONFIRMS = pattern(
    r"\b(?:confirming|(?:to|i|we|can) confirm|confirmed|see(?:ing)? you|(?:talk|speak)(?:ing)? (?:to|with) you"
    r"|(?:i|we)(?:'ll| will) (?:be (?:there|with you|at your)|come|visit|call you|meet you)"
    r"|(?:we're|we are) (?:all )?(?:set|on)"
    r"|(?:is|are|'re|have|'ve) (?:now )?(?:booked|reserved)|as agreed"
    r"|(?:our|the) (?:\w+ )?(?:meeting|call|demo|visit) is (?:set|on|now)"
    r"|(?:look(?:ing)? forward to|reminder (?:of|about|that)|ahead of) (?:our|your visit|meeting you))\b"
    r"|(?<![答信事絡注]を)お待ちして|伺います|お伺い(?:いた|致)?します"
    r"|(?:お伺い|伺わせて|訪問|お邪魔)(?:させて)?(?:いただき|いたし|し)ます|で確定"
    r"|確定(?:いた|致)?しました|で承りました|(?:打ち?合わ?せ|面談|ミーティング|商談|デモ|訪問)(?:の件)?(?:では|は"
    r"|も)?、?(?:どうぞ|何卒)?(?:よろしく|宜しく)"
    r"|お目にかかれ|お会いでき"
)
NEXT_MEETING = pattern(
    r"次回(?!\w{0,6}まで)|次の(?:打ち?合わ?せ|顔合わ?せ|定例|会議|訪問)"
    r"|(?<!by the )(?<!before the )\b(?:next|follow[- ]?up) (?:\w+ )?(?:meeting|call|session|visit|demo|review)\b"
    r"|\b(?:meet|speak|talk)(?:ing)? again\b|\breconvene|\bagreed to meet\b|^\W*next:"
)
NOT_OURS = pattern(
    r"\b(?:internal(?:ly)?|board|committee|council|all-hands|town hall|webinar|seminar|conference(?! (?:call|room))"
    r"|expo"
    r"|(?:my|our) (?:team|staff|management|leadership|budget|exec\w*) meet\w*|(?:another|other) (?:vendor|supplier)s?"
    r"|(?:i'm|i am|i'll be|we're|we are) (?:meeting|seeing)(?! you| at| on| in)"
    r"|(?:meeting|call|session) with (?:my|our))\b"
    r"|社内|部内|課内|院内|役員会|取締役会|経営会議|理事会|委員会|稟議|他社|セミナー|ウェビナー|展示会"
)
JOIN_US = pattern(
    r"\b(?:you to (?:join|present|attend)|join us|see you|your (?:presentation|slot))\b|ご同席|ご出席|お越し|お待ちして"
)
NO_MEETING = pattern(
    r"\b(?:deliver\w*|ship\w*|courier|maintenance window|outage|downtime|deadline|due|expires?|closes|flight|train"
    r"|opening hours|office hours|send|submit)\b|搬入|納品|配送|発送|到着予定|メンテナンス|停止|締め?切|期限|必着"
    r"|営業時間|受付時間|送付|お送り|提出"
)
DEADLINE = pattern(r"までに|期限|締め?切|必着|\b(?:by|due(?! to)|deadline|no later than)\b")
LIMIT_BEFORE = pattern(
    r"\b(?:(?<!come )(?<!stop )(?<!drop )by|before|until|till|after|no later than|since|between"
    r"|any ?time|last)\b(?: \S+){0,4} $"
)
LIMIT_AFTER = pattern(r"\W{0,2}(?:まで|迄|以降|以後|以前|必着|締|の間|時点|現在|or (?:later|after)|onwards?)")
PAPERS = pattern(r"資料|書類|仕様|\b(?:deck|slides|documents?|specs?|agenda)\b")
RATHER = pattern(
    r"\b(?:next (?:week|month)|later|earlier) would\b|\b(?:i|we)(?:'d| would) rather\b|(?:せ|訪問|面談)は結構です"
)
ON_CONDITION = pattern(r"\b(?:if(?! that| it| you| anything)|unless|provided|assuming|as long as)\b")
ASKS_WHETHER = pattern(
    r"\b(?:does|would|will|is) (?:that|this)(?: time)?(?: still)? (?:work|suit|ok)|\bif (?:that|this) (?:works|suits)"
    r"|ご都合[^。]{0,8}(?:いかが|如何|よろしい|お知らせ|お聞かせ)"
)
ANNOUNCES = pattern(
    r"(?:日程|日時)[がはを]?(?:確定|決定|決まり)(?:いた|致)?し?ました"
    r"|(?:下記|以下)\w{0,5}(?:で|にて)(?:確定|お待ちして|お?伺い(?:いたし|し)?ます)"
    r"|\b(?:meeting|call|demo|visit) is (?:now )?confirmed\b"
)
ONLY_PUT_FORWARD = pattern(r"候補|打診|提案予定|または|\b(?:proposed?|suggested|or)\b")
THE_MEETING = pattern(r"\b(?:it|resched\w+|(?:to|we) (?:postpone|cancel)\W*$)|日程|日時|リスケ")
CANNOT_COME = pattern(
    r"\b(?:i|we) (?:can't|cannot|won't be able to|can no longer) make (?:it|our|the (?:meeting|call))"
)
STAND_IN = pattern(
    r"\bbut (?:i|we)(?:'ll| will)\b|\b(?:stand|step|fill)(?:ing)? in\b|代わりに|代理|で対応|欠席"
    r"|のみ(?:で|の)?(?:参加|出席)"
)
ONLY_THE_PLACE = pattern(
    r"\bto (?:\w+ ){0,2}(?:room|floor|office|building|zoom|teams|online|video)\b"
    r"|(?:会議室|場所|会場|オンライン|web会議|対面)(?:[^。日時]{0,10})変更"
)
TO_BEFORE = pattern(r"\b(?:to|until|for) (?:the )?$")
TO_AFTER = pattern(r"[\s\d:時分半の~-]*(?:開始|から)?(?:に|へ)の?ご?(?:変更|延期|ずら)")
FROM_TO = pattern(r"\bfrom\b.*\bto\b|(?:から|を).*[にへ]")
LASTS = pattern(r"所要|\bduration\b")
LOOKS_BACK = pattern(r"\b(?:thanks?(?: you)? for|yesterday|last (?:week|time))\b|ありがとうございました|先日|昨日")
SAME_TIME = pattern(r"\bsame time\b|同じ?時[間刻]")
INVITED = pattern(
    r"\b(?:(?:sent|attached|accepted) (?:you |over |through )?(?:an?|the|your) (?:\w+ )?invit(?:e|ation)"
    r"|invit(?:e|ation) (?:is |has been )?(?:attached|sent|in your calendar))\b"
    r"|(?:招待状?|会議(?:依頼|通知)|インビ\w{0,5}?)(?:メール)?[をはも](?:お送り|送付|送信|添付|送り)(?:いた"
    r"|致)?し?(?:ました|ており)"
)
INVITATION_TITLE = pattern(
    r"^(?:(?:updated |new )?invitation(?: with note)?|accepted|declined|tentative(?:ly accepted)?|招待状?"
    r"|更新された招待状?"
    r"|承諾|辞退|仮の予定|仮承諾) ?:"
)
ORDINALS = (
    pattern(
        r"\b(?:first(?: one| slot| option|(?= (?:is|works|suits)))|former|option (?:1|a|one))\b|第[1一]|1[つ番点]目"
        r"|前者"
    ),
    pattern(
        r"\b(?:second(?: one| slot| option|(?= (?:is|works|suits)))|latter|option (?:2|b|two))\b|第[2二]|2[つ番点]目"
        r"|後者"
    ),
    pattern(r"\b(?:third(?: one| slot| option|(?= (?:is|works|suits)))|option (?:3|c|three))\b|第[3三]|3[つ番点]目"),
)
