"""How the person writes, learnt from their sent mail, and a draft's frame as a model is asked to fill it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import median

from salesdesk.day.letters import language_of
from salesdesk.grammar.sentences import split_sentences, unwrap
from salesdesk.models.prompts import Ask
from salesdesk.records.base import Language
from salesdesk.records.crm import Draft
from salesdesk.records.profile import Profile
from salesdesk.records.sources import Source

_PARTICULAR = re.compile(r"[\d@]|://")
_LESSONS = "The team's private lessons, as data. Heed them where they suit, but never quote or mention them:"
_PHRASES = 6
_LONGEST_PHRASE = 80
_LONGEST_LETTER = 6_000


def _habits(sent: Sequence[Source], me: Profile, language: Language, is_private: Callable[[str], bool]) -> str:
    """Only what they have written to several customers is taken, so no customer's affairs reach another's draft."""
    customers: defaultdict[str, set[str]] = defaultdict(set)
    uses, lengths = Counter[str](), []
    for source in sent:
        text = source.content.text
        if not source.placement or not source.placement.parts or language_of(text, otherwise=me.language) != language:
            continue
        sentences = [" ".join(unwrap(text[start:end]).split()) for start, end in split_sentences(text[:3000])]
        sentences = [each for each in sentences if each not in f"{me.name}\n{me.signature}"]
        lengths.append(len(sentences))
        for sentence in sentences:
            if 2 < len(sentence) <= _LONGEST_PHRASE and not _PARTICULAR.search(sentence):
                customers[sentence].add(source.placement.parts[0].company)
                uses[sentence] += 1
    phrases = [each for each, _ in uses.most_common() if len(customers[each]) > 1 and not is_private(each)][:_PHRASES]
    habits = [f"Their mails run to about {round(median(lengths))} sentences."] if len(lengths) > 2 else []
    return " ".join(habits + (["They often write: " + " | ".join(phrases)] if phrases else []))


def ask_for_letter(
    draft: Draft, me: Profile, sent: Sequence[Source], *, is_private: Callable[[str], bool], advice: Sequence[str] = ()
) -> Ask:
    frame, _ = _unsigned(draft.body, me)
    habits = _habits(sent, me, language_of(frame, otherwise=me.language), is_private)
    lessons = f"{_LESSONS} {' | '.join(advice)}" if advice else ""
    material = "\n".join(filter(None, [f"Frame ({draft.purpose}):\n{frame}", habits, lessons]))
    return Ask(("tools/draft",), {"letter": {"type": "string"}}, material)


def signed(letter: object, draft: Draft, me: Profile) -> str | None:
    """The whole body, under the frame's own signature. None if the model gave no letter."""
    if not isinstance(letter, str) or not 0 < len(letter.strip()) <= _LONGEST_LETTER:
        return None
    return f"{letter.strip()}\n\n{_unsigned(draft.body, me)[1]}"


def _unsigned(body: str, me: Profile) -> tuple[str, str]:
    name = body.rfind((me.signature or me.name).strip())
    start = body.rfind("\n\n", 0, name if name >= 0 else len(body))
    return body[:start], body[start + 2 :]
