"""The ways in which a relation is put. In a form, <who> and <other> each stand for one mention of a person."""

import re
from typing import NamedTuple

from salesdesk.grammar.patterns import pattern
from salesdesk.records.facts import Relation

FIRST_MARK = 0xE000  # a sentence is matched with each mention as one character from here on
_P = "[\ue000-\ue0ff]"
_PIECES = {
    "<who>": f"(?P<who>{_P})",
    "<other>": f"(?P<other>{_P})",
    "<someone>": _P,
    "<gap>": "[^\ue000-\ue0ff。;]{0,40}?",
    "<near>": "[^\ue000-\ue0ff。、,;]{0,20}?",
    # What may stand between an English subject and its verb.
    "<aux>": r"(?: (?:from|in|at|of|on) (?:the |their |our )?\w+(?: team| side)?)?"
    r"(?:['’](?:s|m|ll|ve)| (?:who|is|am|was|has|have|had|will|be|been|now|also|still|just|already|to|going|needs?"
    r"|must|can|would|might|may|not|\w+n['’]t|\w+ly|does|alone|the one))* ",
    "<is>": r"(?:['’][sm]| (?:is|am|remains|will be|has become))(?:n['’]t| not| now| still| also| \w+ly)* ",
    "<the>": r"(?:(?:the|our|their|an?|your) )?(?:(?:new|main|key|real|internal|final|ultimate|\w+est) )*",
    "<task>": r"(?P<detail>[^\ue000-\ue0ff,;]{2,80}?)(?=,|;|\.?$| (?:and|while|but) [\ue000-\ue0ff]"
    r"|:| here\b| and (?:will|shall|is|am|has|have)\b"
    r"| (?:from|until|starting|by|now|instead|today|tomorrow|going forward|(?:this|next) (?:week|month))\b)",
    "<仕事>": r"(?P<detail>[^\ue000-\ue0ff、。はがも:]{2,30}?)",
}


class Form(NamedTuple):
    relation: Relation
    cue: re.Pattern[str]  # a form is compiled and tried only where this is found
    shapes: tuple[re.Pattern[str], ...]
    among_us: bool = False  # only in chat and minutes; in mail it is a promise, which becomes a task


def _form(relation: Relation, cue: str, *shapes: str, among_us: bool = False) -> Form:
    spelt = (re.sub(r"(?<!P)<\w+>", lambda piece: _PIECES[piece[0]], shape) for shape in shapes)
    return Form(relation, pattern(cue), tuple(pattern(each, re.IGNORECASE) for each in spelt), among_us)


def _role(relation: Relation, cue: str, noun: str, verb: str, *more: str) -> Form:
    before = rf"<who>(?:<is>|, | \()<the>(?:{noun})\b"
    after = rf"\b(?:{noun})(?: (?:here|(?:on|for|at) <near>))?(?:<is>|: ?|, | )<who>"
    return _form(relation, cue, before, after, rf"<who><aux>(?:{verb})\b", *more)


def _role_in_japanese(relation: Relation, cue: str, noun: str, verb: str, *more: str) -> Form:
    return _form(
        relation,
        cue,
        rf"(?:{noun})(?:について|に関して|として|につきまして)?(?:は|が|を|:|の|である)、? ?(?:<near>(?:の|から"
        r"|より)、?)?<who>(?!の|と[^なのい])",
        rf"<who>(?:が|は|も|に|:)、?<near>(?:{verb})",
        *more,
    )


_SIGN_OFF = r"(?:sign[- ]?off|approval|signature|go-ahead|green light)"
ENGLISH = (
    _form(
        "succeeded_by",
        "over|replac|succe",
        r"<other><aux>(?:tak\w+|took) over<gap> (?:from|for) <who>",
        r"<other><aux>(?:replac|succeed)(?:e|es|s|ed|ing)? <who>",
        r"<who>['’]s (?:successor|replacement)<is><other>",
        r"<other><is><who>['’]s (?:successor|replacement)",
        r"<who><aux>(?:(?:replaced|succeeded) by|hand\w*<near> over<near> to) <other>",
        r"\b(?:my|his|her) (?:successor|replacement)(?:<is>|, )<other>",
        r"<other><aux>(?:tak\w+|took) over (?:my|his|her) ",
    ),
    _form(
        "left",
        "le(?:ft|av)|resign|retir|quit|no longer|last day",
        r"<who><aux>(?:left|leav(?:es?|ing))(?=\W*$|,| (?:the (?:company|business|firm|organi[sz]ation)|us\b"
        r"|(?-i:[A-Z])|at the end|(?:last|next|this) (?:month|year)|last week"
        r"|in (?-i:[A-Z])|on (?:\d|(?-i:[A-Z])\w+ \d)|to join))",
        r"<who><aux>(?:resign|retir|quit)\w*(?! (?:the|our|their) (?!company))\b",
        r"<who><aux>no longer (?:with|at|employed|work\w* (?:at|for|here|there))\b",
        r"(?:<who>['’]s|\bmy) last day (?:at|with|here|is|was|will)\b",
    ),
    _form(
        "moved",
        "mov|transfer|reassign|off th",
        r"<who><aux>(?:mov(?:e[sd]?|ing)|transferr?\w*|reassigned) (?:over |on )?to [^,;]{0,30}?"
        r"(?:team|office|department|division|role|unit|branch|group|position)\b",
        r"<who><aux>(?:(?:rolling|rolled|moved|taken) )?off (?:the|this) (?:project|account|deal)",
    ),
    _role(
        "approves",
        "approv|sign|deci|final|budget|buyer|call|last word|go-ahead|green light",
        r"decision[- ]maker|approver|budget (?:holder|owner)|economic buyer|signatory",
        r"approves?(?! of)|decides|signs(?! (?:up|in|his|her|the (?!contract|order|agreement|deal|PO))\b)"
        r"|sign(?:ing)?(?: it| this)? off|signing authority|(?:holds?|owns|controls) the budget"
        r"|(?:(?:makes?|making|gets?|gives?) )?(?:the )?(?:final (?:say|word|call|decision|approval|sign-off)"
        r"|last word)|makes? the (?:call|decision)",
        rf"\b(?:needs?|requires?|subject to|get) <who>['’]s (?:final )?{_SIGN_OFF}",
        rf"{_SIGN_OFF} (?:(?:has to|must|will) come |comes )?(?:from|by) <who>",
        rf"(?:{_SIGN_OFF}|decision|final say)(?: \w+){{0,3}}? (?:rests|sits|lies|is) with <who>",
        r"\b(?:be|is|are) (?:approved|signed(?: off)?|decided) by <who>",
        r"\b(?:goes?|go) to <who> for (?:final )?(?:approval|sign)",
        r"(?:['’]s|\bis) (?:<who>['’]s|my) (?:call|decision)\b",
    ),
    _role(
        "champion",
        "champion|sponsor|advoca|push|backing|support",
        "champion|(?:executive |exec )?sponsor|advocate|supporter",
        r"champion(?:s|ing)|sponsor(?:s|ing)|advocating|backing (?:us|the|our)|pushing (?:hard )?(?:for (?:us|our)"
        r"|<near> internally)",
    ),
    _role(
        "evaluator",
        "evaluat|technical|security|assess|poc|proof of",
        "(?:technical )?evaluator|technical (?:contact|reviewer)",
        r"evaluat(?:es?|ing)|(?:run|lead|do|handl|own|conduct)\w* (?:the|our|their) "
        r"(?:(?:technical|security) (?:evaluation|review|assessment)|evaluation)",
        r"technical (?:evaluation|review|assessment)<near> by <who>",
    ),
    _role(
        "procurement",
        "procur|purchas",
        "(?:procurement|purchasing) contact",
        r"(?:(?:handl|run|lead|manag|head|own)\w* (?:the |our )?|(?:in|from) )(?:procurement|purchas\w+)",
        r"<who>,? \(?(?:in|from) (?:our |their )?(?:procurement|purchasing)\b",
        r"(?:procurement|purchasing) (?:goes through|is (?:handled|run) by) <who>",
    ),
    _role(
        "user",
        "us(?:e|ing)",
        "(?:end[- ]|daily |power |primary )?user",
        r"(?:uses?|using) (?:it|the (?:system|tool|product|software|app))",
    ),
    _form(
        "reports_to",
        "report|boss|manager|under",
        r"<who><aux>(?:report(?:s|ing)? (?:directly |in )?(?:to|into)|works? under) <other>",
        r"<who>['’]s (?:line )?(?:manager|boss)(?:<is>|, )<other>",
        r"<other><is><who>['’]s (?:line )?(?:manager|boss)",
    ),
    _form(
        "introduced",
        "introduc|in touch|referred",
        r"<who><aux>(?:introduced|referred) (?:us|<someone>) to <other>",
        r"<who><aux>(?:put (?:us|<someone>) in touch with|introduced) <other>",
        r"<other><aux>introduced (?:to (?:us|<someone>) )?by <who>",
    ),
    _form(
        "does",
        r"handl|\bown|charge|responsible|working on|tak|look\w* after|cover|lead|assigned|running",
        r"<who><aux>(?:handl(?:es?|ing)|(?<!['’]s )own(?:s|ing)?"
        r"|in charge of|responsible for|working on|look\w* after|cover(?:s|ing)?|lead(?:s|ing)?"
        r"|running(?! late| behind)|tak(?:es?|ing) (?:care of|on|over|the lead on|(?=the )(?!the (?:day|train))))"
        r" ?(?<= )<task>",
        r"^\W*(?P<detail>[^\ue000-\ue0ff,;]{3,60}?)(?: (?:is|are|will be) (?:being )?(?:handled by|owned by"
        r"|assigned to)|\W+owner:) <who>",
    ),
    _form(
        "does",
        r"will|['’]ll| to |ing ",
        r"(?:<who>(?:['’](?:ll|m|s)| will| is| am)(?: be| not)?|^\W*"
        r"(?:action: )?(?=<someone> to)(?P<owner><someone>) to) "
        r"(?=(?:send|draft|prepar|writ|build|updat|review|set|book|chas|revis|put|check|arrang|schedul|creat|run|do"
        r"|follow)(?:e|[tn]?ing)? )<task>",
        among_us=True,
    ),
    _form(
        "works_at",
        r"\b(?:is|am|as|m|s|to)\b",
        r"<who>(?!['’]s)(?:<is>|<aux>(?:joined<near> as|promoted to|appointed(?: as)?) )(?P<post><someone>)(?!['’])",
    ),
)

_AS_ME = r"(?:いたし|致し|させていただ|することに|することと|となりま|になりま|します|しました|しております)"
JAPANESE = (
    _form(
        "succeeded_by",
        "後任|引き?継|交代|代わ|変わ|変更",
        r"<who>の後任(?:として|に?は|の|に|:)、?<gap><other>",
        r"<other>(?:が|は)、?<near><who>(?:の後任|から<near>引き?継)",
        r"<who>(?:から|より)、?<other>[にへ]<near>(?:引き?継|交代|[代変]わ|変更)",
        r"<who>に代わ(?:り|って)(?:まして)?、?<gap><other>",
        r"後任(?:の担当者?|者)?(?:として|に?は|の|につきましては|:)、?<gap><other>",
    ),
    _form(
        "left",
        "退[職任]|辞め|退社",
        r"<who>(?:が|は|も|ですが|、|:)<gap>(?:退職|退任|辞め|(?:付け?で|末で|もって)退社)(?!金|者)",
        r"(?:退職|退任)(?:され|し)た<who>",
        r"<who>のご?退職",
        rf"^<gap>退職(?:を)?{_AS_ME}",
    ),
    _form(
        "moved",
        "異動|転勤|出向|外れ|離れ",
        r"<who>(?:が|は|も|ですが|、|:)<gap>(?:異動|転勤|出向|(?:担当|案件|プロジェクト)(?:を|から)(?:外れ|離れ))",
        r"<who>のご?異動",
        rf"^<gap>(?:異動|転勤|出向){_AS_ME}",
    ),
    _role_in_japanese(
        "approves",
        "決裁|承認|判断|決[定め]|権限",
        r"決裁者?|決裁権限?者?|承認者|決定権者?|意思決定者?|最終的?な?(?:判断|決定|承認)者?|(?:決める|(?:判断|決裁"
        r"|承認)(?:する|される|を行う))の|承認",
        r"(?:決裁|承認|最終的?[なに]?ご?(?:判断|決定))(?:者|権|を?(?:し(?!た|まし|て[くも])|す|され[るま]|行[いう]"
        r"|いたします|下[すし]))|決定権|決め(?:ます|る)",
        r"<who>の?ご?(?:決裁|承認)(?:が(?:必要|要)|を(?:経|得る|取る)|にな|とな|です|事項|待ち)",
    ),
    _role_in_japanese(
        "champion",
        "推|後押|チャンピオン|味方|旗振",
        "推進[役者]|チャンピオン|旗振り役|味方",
        "推進[役者]|チャンピオン|旗振り|味方|推進し|推して|後押し",
    ),
    _role_in_japanese(
        "evaluator",
        "評価|検証|技術|審査",
        "(?:技術|セキュリティ)[面的]?[のな]?(?:評価|検証|審査|確認)(?:担当)?者?|評価(?:担当)?者",
        "(?:技術|セキュリティ)<near>(?:評価|検証|審査)|評価を担当",
    ),
    _role_in_japanese(
        "procurement",
        "購買|調達|発注",
        "(?:購買|調達|発注)の?(?:窓口|担当者?|手続き?)|購買|調達",
        "(?:購買|調達|発注)[のを]?(?:窓口|担当|手続)",
    ),
    _role_in_japanese(
        "user",
        "使|利用|ユーザ",
        "利用者|ユーザー?|(?:使う|使われる|利用する|利用される)の",
        "(?:利用者|ユーザー?)(?:です|にな)|(?:実際に|現場で|毎日|日常的に)<near>(?:使|利用)",
    ),
    _form(
        "reports_to",
        "上司|上長|部下|配下|直属",
        r"<who>の(?:直属の)?(?:上司|上長)(?:は|が|である|の|にあたる)、?<other>",
        r"<other>(?:は|が)、?<who>の(?:直属の)?(?:上司|上長)",
        r"<who>(?:は|が)、?<other>の(?:直属|部下|配下)",
        r"<other>の(?:部下|配下)(?:の|は|である)<who>",
    ),
    _form(
        "introduced",
        "紹介",
        r"<who>(?:から|より|に|が)、?<other>をご?紹介",
        r"<other>(?:は|を)、?<who>(?:から|より|の|に)の?ご?紹介",
        r"<who>(?:から)?のご?紹介で、?<other>",
    ),
    _form(
        "does",
        "担当|対応|受け持|引き受け|進め|任せ|巻き取|窓口",
        r"<仕事>(?:について|に関して|につきまして)?は、?(?:<near>(?:から|より|まで)、?)?<who>(?:が|で|の?)ご?(?:担当"
        r"|対応|受け持|引き受け|進め|巻き取|窓口)",
        r"<who>(?:が|は)、?<仕事>(?:を|の)ご?(?:担当|対応|受け持|引き受け|進め|巻き取)",
        r"<仕事>の?(?:担当者?(?:は|:)|\(担当:?) ?<who>",
        r"<仕事>[はを]<who>に(?:任せ|お任せ)",
    ),
    _form(
        "does",
        "作[成りるっ]|準備|用意|送[付りる]|やり|やる|やっ|調整|確認|提出|手配|修正",
        r"<仕事>は、?<who>(?:が|で|から)<near>(?:作成|準備|用意|送付|調整|確認|提出|手配|修正|作[りるっ]|送[りる]"
        r"|や[りるっ])(?!済|し?ました|した)",
        r"<who>(?:が|は|:) ?(?:<near>までに)?(?P<detail>[^\ue000-\ue0ff、。はが]{2,30}?を(?:作成|準備|用意|送付|調整"
        r"|確認|提出|手配|修正))(?!済|しました|した)",
        among_us=True,
    ),
    _form(
        "works_at",
        "就任|昇[進格]|着任",
        r"<who>(?:が|は)<gap>(?P<post><someone>)(?:に|として)ご?(?:就任|昇進|昇格|着任)",
    ),
)

# The words that a form is made of are no person, though "budget owner" and 上司 are posts elsewhere.
FORMS_OWN = pattern(
    r"(?i:budget owner|economic buyer|owner:|(?<=['’]s )(?:line )?(?:manager|boss)|\b(?:will|to|ll) lead\b)|(?<=の)"
    r"(?:上司|上長)(?=[はがでのに。])"
)
FINAL = pattern(r"最終|決裁者|決裁権|決定権|決めるの|(?i:final|last word|decision[- ]maker|ultimate|economic buyer)")
IN_PLACE = pattern(
    r"今後|[代変]わ|変更|交代|ではなく|(?i:\bnow\b|instead|\bnew (?:approver|decision)|going forward|t\w+ over)"
)
