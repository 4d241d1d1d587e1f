"""Speech to text by a Whisper model on this computer. Its libraries are the `dictation` extra, loaded on first use."""

import shutil
import threading
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from connectors.dictation.releases import SMALL, Release
from salesdesk.records.base import Language
from salesdesk.records.errors import Problem, cause_of

if TYPE_CHECKING:
    from connectors.dictation.whisper import Whisper

_LIBRARIES = ("ctranslate2", "safetensors", "sounddevice", "tokenizers")


class LocalSpeech:
    """The `Speech` port, with its model in a folder."""

    def __init__(self, folder: Path, release: Release = SMALL) -> None:
        self._release = release
        self._model = folder / release.name
        self._whisper: Whisper | None = None
        self._hearing = threading.Lock()

    @property
    def installed(self) -> bool:
        return all(find_spec(name) for name in _LIBRARIES)

    @property
    def has_model(self) -> bool:
        return (self._model / "model.bin").is_file()

    @property
    def download_bytes(self) -> int:
        return self._release.size

    def download(self, progress: Callable[[int, int], object]) -> None:
        from filelock import FileLock

        from connectors.dictation.converting import convert
        from connectors.dictation.downloading import fetch

        fetched = self._model.with_suffix(".download")
        try:
            self._model.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._model.with_suffix(".lock")):
                if not self.has_model:
                    fetch(self._release, fetched, progress)
                    convert(fetched, fetched / "converted")
                    shutil.rmtree(self._model, ignore_errors=True)
                    (fetched / "converted").rename(self._model)
                    shutil.rmtree(fetched, ignore_errors=True)
        except OSError as error:
            raise Problem("dictation.not_stored", cause=cause_of(error)) from error

    def transcribe(self, samples: bytes, *, rate: int, language: Language, names: Sequence[str]) -> str:
        from connectors.dictation import sound

        if not (passages := sound.passages(samples, rate)):
            return ""
        with self._hearing:
            whisper = self._whisper = self._whisper or self._load()
            texts = [whisper.hear(passage, language, names) for passage in passages]
        return ("" if language == "ja" else " ").join(filter(None, texts))

    def _load(self) -> "Whisper":
        from connectors.dictation.whisper import Whisper

        try:
            return Whisper(self._model)
        except Exception as error:  # tokenizers raises no narrower class
            raise Problem("dictation.damaged", folder=str(self._model)) from error
