"""The words of a deal's name that tell it from the customer's other deals."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from salesdesk.intake.names import KANJI, KATAKANA, bare_name, close_up, fold, short_forms
from salesdesk.records.base import DealId
from salesdesk.records.crm import Company, Deal

STRAY_WORD, WHOLE_NAME = 1, 10
Nicknames = Mapping[str, Sequence[str]]  # by deal

_RUNS = re.compile(f"([{KANJI}]+)|([{KATAKANA}]+)|[a-z][a-z0-9]*")
_LETTER, _WORD_END = re.compile("[a-z0-9]"), re.compile("s?(?![a-z0-9])")
_NUMBERED = re.compile(r"(?:phase |wave |stage )\d\b|第[\d一二三四][期次弾]|フェーズ\d")
_DEPARTMENT = re.compile(f"[{KANJI}{KATAKANA}]{{2,10}}(?:部|課|室)(?![品分屋題])")
# Where a word stands as what the sentence is about.
_TOPIC = re.compile(
    rf"(?:^[\d ]*(?!the |on |for )|\b(?:the|for|on|about|re|regarding|that|this|your) )"
    rf"(?=([a-z]+|[{KANJI}{KATAKANA}]{{2,12}}))"
    rf"|([{KANJI}{KATAKANA}]{{2,12}})(?:の(?:件|方|ほう|[おご]?(?:見積|提案|契約|発注|導入))|について|に[関つ]|は)"
)
# Any sales mail uses these, so they count only as part of a deal's whole name.
_EVERYDAY = """the and for of to in on at a an with new project system service solution platform software tool program
    deal contract agreement order proposal quote price pricing plan review study work team support management phase
    year annual license licence seat user customer sale business data process time call meeting
    管理 導入 契約 案件 提案 見積 対応 支援 業務 構築 開発 検討 年度 新規 利用
    確認 発注 注文 購入 情報 資料 会議 社内 本社 担当 営業
    システム サービス プロジェクト ソリューション ツール プラン ライセンス データ サポート フェーズ"""
_KINDS_OF_DEAL = (
    "renewal upgrade expansion upsell pilot trial rollout add on 更新 追加 増設 拡張 保守 年間 リプレイス トライアル"
)
_SHORTEST_TELLING = 5  # letters of a Japanese name


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ations?|ing|als?|ed|ies|es|e|s|y)$", "", word)


def _terms(folded: str) -> set[str]:
    """Words, and since Japanese writes no spaces, short stretches of its kanji and katakana."""
    terms = set(_NUMBERED.findall(folded))
    for run in _RUNS.finditer(folded):
        if run[1] or run[2]:
            size = 2 if run[1] else min(len(run[0]), 4)
            terms.update(folded[n : n + size] for n in range(run.start(), run.end() - size + 1))
        else:
            terms.add(_stem(run[0]))
    return {term for term in terms if len(term) > 1}


_EVERYDAY_TERMS = _terms(_EVERYDAY)


def is_telling(name: str) -> bool:
    """Whether a deal's folded name, met in any text, means that deal. One such as "Annual renewal" does not."""
    is_long = " " in name if name.isascii() else len(name) >= _SHORTEST_TELLING
    return is_long and bool(_terms(name) - _EVERYDAY_TERMS - _terms(_KINDS_OF_DEAL))


def _pattern(phrase: str) -> str:
    return rf"(?<![a-z0-9]){re.escape(phrase)}s?(?![a-z0-9])"


@lru_cache(maxsize=2048)
def _naming(company: str, nicknames: tuple[str, ...]) -> re.Pattern[str]:
    """A large workspace has more customers than `re` keeps patterns."""
    names = {bare_name(company), *short_forms(company), *map(bare_name, nicknames)} - {""}
    return re.compile("|".join(map(_pattern, sorted(names, key=len, reverse=True))) or "$^")


def _holds(text: str, phrase: str) -> bool:
    """As whole words, perhaps in the plural."""
    start = text.find(phrase)
    while start >= 0:
        if not (start and _LETTER.match(text, start - 1)) and _WORD_END.match(text, start + len(phrase)):
            return True
        start = text.find(phrase, start + 1)
    return False


class DealWords:
    def __init__(self, company: Company, deals: Sequence[Deal], nicknames: Nicknames | None = None) -> None:
        called = {deal.id: (nicknames or {}).get(deal.id, ()) for deal in deals}
        self._nicknames = [(deal, close_up(fold(each))) for deal, names in called.items() for each in names]
        self._company = _naming(company.name, company.nicknames)
        self._phrases = {deal.id: re.sub("^(?:様|向け|hd)+", "", self._plain(bare_name(deal.name))) for deal in deals}
        terms = {deal: _terms(phrase) - _EVERYDAY_TERMS for deal, phrase in self._phrases.items()}
        uses = Counter(term for own in terms.values() for term in own)
        self._terms = {deal: {term for term in own if uses[term] == 1} for deal, own in terms.items()}
        self._scored: dict[str, dict[DealId, int]] = {}

    def scores(self, text: str) -> dict[DealId, int]:
        """How strongly a text names each deal that it names at all: from one `STRAY_WORD` to the `WHOLE_NAME`."""
        if text not in self._scored:
            self._scored[text] = self._scores(text)
        return self._scored[text]

    def _scores(self, text: str) -> dict[DealId, int]:
        plain = self._plain(fold(_DEPARTMENT.sub(" ", text)))
        whole = {deal: phrase for deal, phrase in self._phrases.items() if phrase and _holds(plain, phrase)}
        terms = _terms(plain)
        topics = _terms(" ".join(word for pair in _TOPIC.findall(plain) for word in pair))
        topics.update(_NUMBERED.findall(plain))
        scores = {deal: len(own & terms) + bool(own & topics) for deal, own in self._terms.items()}
        for deal, phrase in whole.items():
            # "Payroll" is not named by "Payroll phase 2", nor by a word that it shares with it.
            longer = [other for key, other in self._phrases.items() if key != deal and phrase in other]
            if not any(
                other in whole.values() or scores[key] for key, other in self._phrases.items() if other in longer
            ):
                scores[deal] += WHOLE_NAME
        for deal, nickname in self._nicknames:
            if _holds(close_up(fold(text)), nickname):
                scores[deal] = max(scores[deal], WHOLE_NAME)
        return {deal: score for deal, score in scores.items() if score}

    def _plain(self, folded: str) -> str:
        return " ".join(self._company.sub(" ", close_up(folded)).split())
