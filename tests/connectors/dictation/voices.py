"""Synthetic speech, and a real model to hear it. The first use keeps the model in the user's cache folder."""

import io
import os
import shutil
import subprocess
import wave

import pytest
from platformdirs import user_cache_path

from connectors.dictation import LocalSpeech
from connectors.dictation.releases import SMALL, File, Release
from salesdesk.records.errors import Problem

CACHE = user_cache_path("salesdesk-tests") / "whisper-1"
RATE = 22_050
# Too weak for Japanese, and quick enough for tests.
TINY = Release(
    "whisper-tiny",
    "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    {
        **SMALL.files,
        "config.json": File(1_983, "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98"),
        "model.safetensors": File(151_061_672, "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"),
    },
)


def missing(why):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def spoken(text, voice="en-us"):
    """espeak-ng reads Japanese only in kana."""
    if not shutil.which("espeak-ng"):
        missing("espeak-ng is missing")
    command = ["espeak-ng", "-v", voice, "-s", "150", "--stdin", "--stdout"]
    with wave.open(io.BytesIO(subprocess.run(command, input=text.encode(), capture_output=True).stdout)) as sound:
        assert sound.getframerate() == RATE
        return sound.readframes(sound.getnframes())


def downloaded(release=TINY):
    speech = LocalSpeech(CACHE, release)
    if not speech.installed:
        missing("the dictation extra is missing: uv sync --extra dictation")
    try:
        speech.download(lambda done, total: None)
    except Problem as problem:
        missing(f"Whisper cannot be downloaded: {problem}")
    return speech
