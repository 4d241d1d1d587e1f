"""How well and how fast Whisper hears espeak-ng. `python -m tests.benchmarks.dictation`"""

import re
import time
import unicodedata

from connectors.dictation.releases import SMALL
from tests.connectors.dictation.voices import RATE, TINY, downloaded, spoken

NAMES = {
    "en": ["Tarnwick Logistics", "Quillon Foods", "Priya Raman", "Marcus Webb"],
    "ja": ["北斗精機", "霧島物産", "田中", "桐谷"],
}
ENGLISH = [
    "Move the close date of the Tarnwick deal to the end of March.",
    "Draft a reply to Priya Raman about the security review.",
    "Which deals have had no contact for two weeks?",
    "Prepare the meeting with Quillon Foods tomorrow afternoon.",
    "Add a task to send Marcus Webb the revised quote.",
    "Make the second paragraph shorter and more polite.",
]
JAPANESE = {
    "北斗精機の見積書を更新してください": "ほくとせいきの みつもりしょお こうしん してください",
    "田中さんへの返信を作ってください": "たなかさんえの へんしんお つくって ください",
    "来週の会議の準備をお願いします": "らいしゅうの かいぎの じゅんびお おねがい します",
    "今月の案件を教えてください": "こんげつの あんけんお おしえて ください",
    "霧島物産の提案書を開いて": "きりしまぶっさんの ていあんしょお ひらいて",
    "この文章をもっと短くして": "この ぶんしょうお もっと みじかく して",
}
SAID = {"en": {text: text for text in ENGLISH}, "ja": JAPANESE}


def units(text, language):
    return re.findall(r"\w+" if language == "en" else r"\w", unicodedata.normalize("NFKC", text).lower())


def distance(wanted, heard):
    row = list(range(len(heard) + 1))
    for number, unit in enumerate(wanted, 1):
        above, row = row, [number]
        for at, other in enumerate(heard):
            row.append(min(above[at] + (unit != other), above[at + 1] + 1, row[at] + 1))
    return row[-1]


def measure(speech, language, names):
    wrong = total = seconds = 0
    for text, sounds in SAID[language].items():
        samples, began = spoken(sounds, {"en": "en-us", "ja": "ja"}[language]), time.perf_counter()
        heard = speech.transcribe(samples, rate=RATE, language=language, names=names)
        seconds += time.perf_counter() - began
        wrong += distance(units(text, language), units(heard, language))
        total += len(units(text, language))
        print("   ", heard)
    return f"{wrong} errors in {total}, {seconds / len(SAID[language]):.1f} s a sentence"


if __name__ == "__main__":
    for release in (TINY, SMALL):
        speech = downloaded(release)
        for language, names in NAMES.items():
            for hint in (names, []):
                print(release.name, language, "with names:" if hint else "without:", measure(speech, language, hint))
