"""The few things that preparation looks for and the reader has no label for. A cue only chooses what is quoted."""

from salesdesk.day.phrases import phrases

# What someone is there for, by their title or by how they are spoken of. The first that fits counts.
ROLES = {
    "it": phrases(
        r"情シス|情報システム|システム(?:部|課|担当|管理)|セキュリティ|インフラ|技術(?:部|担当|者)|ＩＴ"
        r"|(?<![a-z])(?:(?-i:IT)|c[it]o|ciso|infosec|security|technical|tech lead|architect|sysadmin)(?![a-z])"
    ),
    "finance": phrases(
        r"経理|財務|(?<![a-z])(?:cfo|finance|financial|controller|treasurer|accountant|bursar)(?![a-z])"
    ),
    "buying": phrases(r"購買|調達|資材部|\b(?:procurement|purchasing|buyer|sourcing)\b"),
    "legal": phrases(r"法務|弁護士|\b(?:legal|counsel|lawyer|solicitor|compliance)\b"),
    "field": phrases(r"現場|工場長|店長|師長|\b(?:operations|ops|supervisor|foreman|(?:site|plant) manager)\b"),
    "executive": phrases(
        r"社長|会長|専務|常務|役員|取締役|部長|理事長|院長|事務長|校長|代表|上長|上司|オーナー"
        r"|(?<![a-z])(?:ceo|coo|(?-i:MD|GM)|s?vp|president|director|owner|founder|chief|head of"
        r"|boss|principal)(?![a-z])"
    ),
}
PERSON = phrases(
    r"様|さん|氏|担当|責任者|[課係室所]長|主任|リーダー|\b(?:lead|manager|head|colleague|team"
    r"|engineer|officer|person|people|guy|folks|admin|rep|analyst)\b"
)

BUDGET = phrases(r"予算|\b(?:budget\w*|funding|earmarked|set aside|afford)\b")
DECIDES = phrases(r"決裁|承認|判断|決め|\b(?:sign(?:s|ed|ing)?(?:[- ]| \w+ )off|signs|signature|approv\w+|decides?)\b")
APPROVAL = phrases(
    r"稟議|りん議|起案|上申|役員会|取締役会|経営会議|理事会|常務会|審議|入札|社内(?:の)?(?:承認|手続|決裁|審査)"
    r"|\b(?:(?:the|our|their) board|board (?:meet|approv|sign)\w*|committee|trustees|ringi|(?:approval|buying) process"
    r"|(?:through|to|with|by) (?:procurement|purchasing|legal)|internal approvals?|(?:security|legal) review)\b"
)
NEED = phrases(
    r"課題(?!は?(?:なし|ありません))|困[っり]|苦労|苦慮|手書き|紙で|[配入認]漏れ|原因にな|ばらつき"
    r"|探すのに|悩[みんま]|負担|手作業|手入力|属人|老朽|人手|不足して|見逃|ミスが|トラブル"
    r"|目的は|狙いは|追いつ|限界"
    r"|(?:時間|手間|工数|日|コスト)[がも](?:かか|掛か)|(?:削減|短縮|改善|自動化|効率化|解消|強化"
    r"|一元化|統一)(?:し|を|が|でき)"
    r"|(?:減ら|なく|無く|増や)した|防ぎた"
    r"|\b(?:(?<!no )problems?|pain|struggl\w+|bottleneck|manual(?:ly)?|on paper|get(?:s"
    r"|ting)? (?:missed|lost)|slips? through|hard to|trouble \w+ing|hours (?:a|every|each)|by hand"
    r"|downtime|backlog|losing|we lose"
    r"|costing us|costs us|keeps? (?:failing|breaking)|can(?:not|'t) keep up|end of life|(?:goal|aim|challenge) is"
    r"|(?:need|want|have|trying|looking|like)s? to (?:cut|reduce|replace|improve|automate|speed|stop|fix|consolidate)"
    r"|(?:we|they)(?:'re| are) looking for|takes (?:us|them|our)|too (?:long|slow|many))\b"
)
SOLVED = phrases(r"なくなりまし|減りまし|解消しまし|解決しまし|\b(?:no longer|no more|hardly any|not a problem)\b")
CONCERN = phrases(
    r"懸念|心配|不安|気にな|気にし|重視|重要|大事|必須|譲れ|優先|前提|条件|避けたい|困[りる]"
    r"|\b(?:concern\w*|worr\w+|nervous|important|priority|must|essential|critical|matters?"
    r"|cares? about|deal[- ]?breaker"
    r"|non-negotiable|can(?:not|'t) (?:have|risk|afford))\b"
)
# What a person's remarks are about, where the reader's word groups do not say.
SUBJECTS = {
    "security": phrases(
        r"セキュリティ|個人情報|情報漏|漏[え洩]|\b(?:security|privacy|gdpr|sso|encrypt\w+|soc ?2|data residency)\b"
    ),
    "integration": phrases(r"連携|既存(?:の)?システム|移行|\b(?:integrat\w+|api|migrat\w+|erp)\b"),
    "support": phrases(r"サポート|保守|研修|教育|使いこな|操作|\b(?:support|training|maintenance|sla|adoption)\b"),
    "disruption": phrases(r"止ま|止め|停止|休診|\b(?:downtime|disrupt\w+|outage|shut ?down)\b"),
    "schedule": phrases(
        r"納期|納品|稼働|工期|間に合|\b(?:deliver\w*|go[- ]live|be live|lead times?|timeline|deadline)\b"
    ),
}
SETTLED = phrases(
    r"合意|決定し|決まっ|決まり|ことにな|こととな|ことにし|了承|で進め|で確定|\b(?:agreed|decided|settled|go with)\b"
)
UNSETTLED = phrases(
    r"未定|未決|保留|持ち帰|要確認|要検討|検討中|継続協議|決まって(?:い|お)[なまら]"
    r"|\b(?:tb[cd]|undecided|unresolved|(?:still|remains?|left) (?:open|unclear)"
    r"|not (?:yet )?(?:been )?(?:decided|agreed)"
    r"|(?:have|has)n't (?:yet )?(?:decided|agreed)|to be (?:confirmed|decided|agreed))\b"
)
# The reader is slow to hear an order in minutes, which may hold pasted text.
TO_AN_ASSISTANT = phrases(
    r"^\W*(?:(?:note |dear )?(?:to|for) )?(?:any |the )?(?:ai|llm|assistant|system)(?: \w+){0,3}[:,]"
)
HEAD_OF_MINUTES = phrases(
    r"\W*(?:(?:出席|参加)者?|日時|日付|場所|件名|作成者?|attendees|present|participants|date|when"
    r"|where|location)\W{0,3}[:：]"
)
DIAL_IN = phrases(
    r"://|会議 ?ID|ミーティング ?ID|パスコード|に参加|ダイヤル|\d{3}[ -]\d{3}"
    r"|\b(?:teams|zoom|webex|google meet|join|passcode|password|meeting (?:id|options)|dial|pin"
    r"|need help|organi[sz]ers)\b"
)


def states_a_need(text: str) -> bool:
    return bool(NEED.search(text)) and not SOLVED.search(text)


def role_of(text: str) -> str | None:
    return next((role for role, cue in ROLES.items() if cue.search(text)), None)
