"""Transcripts from Teams and Zoom, as a heading and what each person said."""

import html
import re
from dataclasses import dataclass
from itertools import groupby, pairwise

from salesdesk.formats import limits
from salesdesk.records.files import Turn

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?"
# A meeting room speaks too, and its name may start with its floor: "3F 会議室", "2nd Floor".
_NAME = r"(?:\d{1,3}(?:[FＦ階]|st|nd|rd|th)|[^\s\d:：。\-*#•・])[^:：。\t]{0,59}?"
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_TAG = re.compile(r"</?(?:[cibuv]|lang|ruby)(?:[ .][^<>]*)?>|<[\d:.]+>|<rt>[^<>]*</rt>")
_NAME_FIRST = re.compile(rf"({_NAME})(?:: |：)(.*)", re.DOTALL)
_TIMING = re.compile(r"[\d:.,]{5,12} --> [\d:.,]{5,12}")
# Teams: "Ada Voss   0:03". Zoom's saved captions: "[Ada Voss] 14:00:03".
_SPEAKER_LINE = re.compile(rf"\[({_NAME})\] {_CLOCK}|({_NAME})(?:\s{{2,8}}|\t){_CLOCK}")
_TEAMS_NOTICE = re.compile(r".{0,60}((started|stopped) transcription|文字起こしを(開始|停止)しました。?)")
_SENTENCE_END = tuple("すたねよかんうい")
_JAPANESE = "\u3000"  # kana, kanji and their punctuation all come after this


@dataclass(frozen=True)
class Transcript:
    head: list[str]
    cues: list[tuple[str, str]]  # the speaker, if named, and the words

    def flow(self) -> tuple[str, tuple[Turn, ...]]:
        """A line for each turn, with its cues joined: they break wherever the speaker drew breath."""
        lines, turns = list(self.head), []
        position = sum(len(line) + 1 for line in lines)
        for speaker, cues in groupby((cue for cue in self.cues if cue[1].strip()), lambda cue: cue[0]):
            said = _join([line.strip() for _, words in cues for line in words.split("\n") if line.strip()])
            lines.append(f"{speaker}: {said}" if speaker else said)
            position += len(lines[-1]) + 1
            if speaker:
                turns.append(Turn(speaker=speaker, start=position - 1 - len(said), end=position - 1))
        return "\n".join(lines), tuple(turns)


def read_transcript(text: str) -> Transcript | None:
    """None unless the text is WebVTT or laid out as Teams or Zoom save a transcript. Raises `Unreadable`."""
    lines = [line.strip() for line in text.strip().split("\n")]
    if lines[0].startswith("WEBVTT"):
        return _webvtt("\n".join(lines))
    lines = [line for line in lines if line]
    lines = [line for index, line in enumerate(lines) if not _is_notice(line, lines[max(index - 2, 0) : index])]
    return _timed(lines) or _headed(lines)


def _is_notice(line: str, above: list[str]) -> bool:
    """The same words at the start of a turn are somebody's own."""
    if not _TEAMS_NOTICE.fullmatch(line):
        return False
    return not any(map(_TIMING.fullmatch, above)) and not any(map(_SPEAKER_LINE.fullmatch, above[-1:]))


def _webvtt(text: str) -> Transcript:
    import webvtt

    with limits.parsing():
        parsed = webvtt.from_string(text)
    cues = []
    for caption in parsed.captions:
        unnamed, *voiced = _VOICE.split(caption.raw_text)
        for speaker, words in [("", unnamed), *zip(voiced[::2], voiced[1::2], strict=True)]:
            cues.append((html.unescape(speaker).strip(), html.unescape(_TAG.sub("", words))))
    notes = [parsed.header_text, *parsed.header_comments, *(parsed.captions[0].comments if parsed.captions else ())]
    head = [line for note in notes for line in note.strip(" -").split("\n") if line and not _is_technical(line)]
    return Transcript(head, cues if any(speaker for speaker, _ in cues) else _named_in_text(cues))


def _is_technical(note: str) -> bool:
    return bool(re.match(r"(duration|language|recognizability|confidence):", note, re.IGNORECASE))


def _named_in_text(cues: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Zoom has no voice tags, and begins a cue with "Name: "."""
    matches = [_NAME_FIRST.fullmatch(words) for _, words in cues]
    if sum(map(bool, matches)) * 3 < len(cues):
        return cues
    return [(match[1].strip(), match[2]) if match else cue for match, cue in zip(matches, cues, strict=True)]


def _timed(lines: list[str]) -> Transcript | None:
    """Teams' older Word layout: a line of times, a line with the name, and the words."""
    starts = [index for index, line in enumerate(lines) if _TIMING.fullmatch(line)]
    if not starts:
        return None
    blocks = [lines[start + 1 : end] for start, end in pairwise([*starts, len(lines)])]
    # A figure at a cue's end is speech, unless the cues are numbered: then it is the next one's number.
    if starts[0] and lines[starts[0] - 1].isdecimal():
        blocks[:-1] = [block[:-1] if block and block[-1].isdecimal() else block for block in blocks[:-1]]
    head = [line for line in lines[: starts[0]] if not line.isdecimal()]
    if any(len(block) > 1 and re.fullmatch(_NAME, block[0]) for block in blocks[:3]):
        return Transcript(head, [(b[0], "\n".join(b[1:])) if len(b) > 1 else ("", "".join(b)) for b in blocks])
    return Transcript(head, _named_in_text([("", "\n".join(block)) for block in blocks]))


def _headed(lines: list[str]) -> Transcript | None:
    """A line with the name and the time, and the words below it."""
    found = {index: match for index, line in enumerate(lines) if (match := _SPEAKER_LINE.fullmatch(line))}
    # An agenda with times beside its items looks alike, but has nothing between them, or is a small part of the notes.
    if len(found) < 2 or min(found) > 6 or sum(index + 1 in found for index in found) * 4 > len(found):
        return None
    if not any(match[1] or re.search(r"\s0?0:\d\d(:\d\d)?$", match[0]) for match in found.values()):
        return None
    cues = [
        ((found[start][1] or found[start][2]).strip(), "\n".join(lines[start + 1 : end]))
        for start, end in pairwise([*found, len(lines)])
    ]
    return Transcript(lines[: min(found)], cues)


def _join(pieces: list[str]) -> str:
    """Japanese takes no space, except where an unpunctuated sentence seems to end."""
    joined = pieces[:1]
    for before, after in pairwise(pieces):
        runs_on = max(before[-1], after[0]) >= _JAPANESE and not before.endswith(_SENTENCE_END)
        joined.append(after if runs_on else f" {after}")
    return "".join(joined)
