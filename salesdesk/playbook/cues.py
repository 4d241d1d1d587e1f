"""What a sentence is about, and which of a salesperson's moves it makes. A cue only chooses what is proposed."""

import re

from salesdesk.day.phrases import phrases
from salesdesk.records.lessons import Occasion
from salesdesk.tokens import fold


def cue(japanese: str, english: str) -> re.Pattern[str]:
    """For folded text. The English stands as whole words."""
    return phrases(rf"{japanese}|(?<![a-z])(?:{english})(?![a-z])")


# Most telling first. Each is worded as `playbook.topic.NAME`.
TOPICS = {
    "discount": cue(
        r"値引|値下|割引|ディスカウント|お安く|まけ[てる]",
        r"discount\w*|price cut|concessions?|(?:%|percent) off|cheaper",
    ),
    "rival": cue(r"競合|他社|相見積|コンペ|乗り換え", r"competit\w+|rivals?|incumbent|other (?:vendor|supplier)s?"),
    "security": cue(
        r"セキュリティ|情シス|情報システム|個人情報|暗号化|漏[え洩]|データセンター|isms",
        r"security|privacy|gdpr|sso|encrypt\w+|soc ?2|iso ?27001|infosec|it (?:team|department|lead)",
    ),
    "approval": cue(
        r"稟議|決裁|承認|役員|経営会議|キーマン|キーパーソン",
        r"approv\w+|sign(?:s|ed)?[- ]off|who signs|decision[- ]makers?|board|cfo|budget holder|champion|sponsor",
    ),
    "procurement": cue(r"購買|調達|入札", r"procurement|purchasing|tenders?|rfps?"),
    "contract": cue(
        r"契約書|法務|条項|解約|賠償|支払[い条]", r"legal|clauses?|liability|redlines?|terminat\w+|payment terms|msa"
    ),
    "renewal": cue(r"更新|値上", r"renew\w+|price (?:rise|increase)s?|churn"),
    "trial": cue(r"トライアル|試験導入|試用|実証|お試し|poc", r"pilots?|trials?|proof of concept"),
    "demo": cue(r"デモ", r"demos?|demonstrations?"),
    "integration": cue(r"連携|既存の?システム|移行|基幹", r"integrat\w+|api|migrat\w+|erp"),
    "support": cue(r"サポート|保守|研修|定着|教育", r"support|training|maintenance|sla|adoption|onboarding"),
    "trouble": cue(r"障害|クレーム|不具合|お詫び|苦情|謝罪", r"outages?|complain\w+|apolog\w+|incidents?|escalat\w+"),
    "schedule": cue(r"納期|納品|稼働|工期", r"deliver(?:y|ed)?|go[- ]live|be live|lead times?|timelines?|roll-?out"),
    "budget": cue(r"予算", r"budget\w*|funding"),
    "value": cue(r"費用対効果|投資対効果|回収|削減", r"roi|payback|pays? for itself|savings?|business case"),
    "price": cue(r"価格|見積|費用|料金|金額", r"pric(?:e|es|ing)|quot(?:e|es|ation)|fees?|costs?"),
}
_MOST_TOPICS = 2

SELLING = cue(
    r"お客[様さ]|顧客|客先|先方|相手|商談|提案|訪問|ヒアリング|初回|受注|失注|案件|現場|担当者|アポ|契約|クロージング",
    r"customers?|clients?|prospects?|buyers?|deals?|proposals?|pitch\w*|discovery|stakeholders?|negotiat\w+"
    r"|first (?:call|meeting)s?|objections?|contracts?|end users?",
)
OCCASIONS: dict[Occasion, re.Pattern[str]] = {
    "meeting": cue(r"商談|訪問|打ち?合わ?せ|ヒアリング|デモ|同席", r"meetings?|calls?|visits?|demos?"),
    "mail": cue(r"メール|返信", r"e-?mails?|repl(?:y|ies)"),
    "proposal": cue(r"提案書|見積書|スライド", r"proposals?|decks?|slides?"),
}

_CONCESSION = (
    TOPICS["discount"].pattern
    + r"|特別価格|価格.{0,8}(?:調整|見直|ご相談)|(?:lower|reduce|move on|flexib\w+ on) (?:the )?price"
)
_IN_RETURN = cue(
    r"条件|代わりに|引き換え|いただけ(?:る(?:場合|なら|ので)|れば|ました?ら)|であれば|場合に限",
    r"in (?:return|exchange)|if you|provided|on condition|subject to|(?:with|for) an? \S+[- ]year|commit\w*",
)
CERTAIN = cue(
    r"必ず|確実に|絶対|保証|お約束|100 ?%|完全に|一切|すべて.{0,10}(?:対応|可能)|問題(?:ありません|ございません|なく)",
    r"guarantee\w*|promise|definitely|certainly|100 ?%|never fails?|zero"
    r"|no problem|eliminates?|any system|without fail",
)
# What a correction brings in, each worded as `playbook.move.NAME`. A move needs all of its cues.
BROUGHT_IN = {
    "trade": (re.compile(_CONCESSION), _IN_RETURN),
    "decider": (TOPICS["approval"], cue(r"どなた|教え|伺|ご教示|同席|流れ", r"who|which|what|how|join")),
    "champion": (TOPICS["approval"], cue(r"資料|添付|まとめ|1枚", r"summary|one[- ]pager?|paper|forward")),
    "proof": (
        cue(
            r"事例|実績|同業|同規模|導入企業",
            r"case stud\w+|references?|(?:similar|other|comparable) (?:\w+ )?(?:customers?|compan\w+|clients?|firms?)"
            r"|customers? (?:like|of|in) your?",
        ),
    ),
    "value": (
        cue(
            r"費用対効果|投資対効果|回収|(?:時間|工数|コスト|費)[をがの].{0,12}(?:削減|短縮)",
            r"roi|payback|pays? (?:for itself|back)|(?:saves?|saving|cuts?|frees?) .{0,30}(?:hours|days|%|a year)",
        ),
    ),
    "small_start": (
        cue(
            r"スモールスタート|試験導入|トライアル|段階的|まずは?.{0,12}(?:拠点|部署|部門|ライン|店舗|工場)",
            r"pilot|trial|phased|(?:start|begin)\w* (?:small|with (?:one|a single))",
        ),
    ),
    "options": (
        cue(
            r"[23二三]つの(?:案|プラン|選択肢)|[23二三](?:案|プラン|パターン)|松竹梅|お選び",
            r"(?:two|three|2|3) (?:options|plans|tiers|packages|ways)|choose between",
        ),
    ),
    "scope": (
        cue(
            r"含(?:まれ|み)ま?(?:せん|ない|ておりません)|対象外|範囲外|別途.{0,4}(?:見積|費用|料金)|前提と",
            r"not include\w*|exclud\w+|out(?:side| of) (?:the )?scope"
            r"|(?:quoted|charged|billed|priced) separately|assumes",
        ),
    ),
    "validity": (cue(r"有効期[限間]|まで有効|日間有効", r"valid (?:for|until|through)|expires?|holds? (?:for|until)"),),
    "criteria": (
        cue(r"(?:評価|成功|合格|判断|判定)の?基準", r"success criteria|exit criteria|what success|acceptance criteria"),
    ),
    "security": (
        cue(
            r"暗号化|データセンター|isms|チェックシート|第三者認証",
            r"encrypt\w+|soc ?2|iso ?27001|data cent(?:re|er)s?",
        ),
    ),
    "aftercare": (
        cue(
            r"専任|伴走|導入後.{0,16}(?:支援|サポート|研修|フォロー)",
            r"(?:dedicated|named) \w+|after (?:go[- ]live|launch|rollout).{0,60}(?:support|train\w+|review|check)",
        ),
    ),
    "prevention": (cue(r"再発防止|再発を防", r"root cause|happen(?:ing)? again|recurrence"),),
}
# What a correction takes out, likewise.
TAKEN_OUT = {
    "overpromise": (CERTAIN,),
    "early_discount": (re.compile(_CONCESSION),),
    "knocking": (
        TOPICS["rival"],
        cue(r"劣|古い|遅い|できません|弱|より", r"worse|inferior|outdated|unlike|can(?:not|'t)|than"),
    ),
    "pressure": (cue(r"至急|今すぐ|早急にご", r"act now|last chance|urgent\w*|asap|immediately"),),
}


def topics_in(*texts: str) -> list[str]:
    """Those of the first text that has any. A discount is no lesson on prices at large."""
    for text in map(fold, texts):
        if found := [name for name, topic in TOPICS.items() if topic.search(text)]:
            return ([name for name in found if name != "price"] or found)[:_MOST_TOPICS]
    return []


def move_of(before: str, after: str) -> str | None:
    """The first move that one side makes and the other does not."""
    was, now = fold(before), fold(after)
    for moves, has, lacks in ((BROUGHT_IN, now, was), (TAKEN_OUT, was, now)):
        for name, cues in moves.items():
            if all(each.search(has) for each in cues) and not all(each.search(lacks) for each in cues):
                return name
    return None
