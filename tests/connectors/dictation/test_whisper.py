import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from connectors.dictation import LocalSpeech, sound
from connectors.dictation.downloading import fetch
from connectors.dictation.releases import File, Release
from salesdesk.records.errors import Problem
from tests.connectors.dictation.voices import RATE, TINY, downloaded, spoken

WEIGHTS = bytes(range(256)) * 10_000
RELEASE = Release("whisper", "abc", {"weights": File(len(WEIGHTS), hashlib.sha256(WEIGHTS).hexdigest())})


@pytest.fixture(scope="module")
def speech():
    return downloaded()


@pytest.fixture
def hub(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.resumes else 0
            hub.starts.append(start)
            self.send_response_only(hub.status or (206 if start else 200))
            self.send_header("Content-Length", len(hub.body) - start)
            if hub.status == 302:
                self.send_header("Location", f"http://localhost:{hub.server_port}/another-site")
            self.end_headers()
            self.wfile.write(hub.body[start : hub.cut])

    with HTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.body, hub.cut, hub.status, hub.resumes, hub.starts = WEIGHTS, None, None, True, []
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        threading.Thread(target=hub.serve_forever, args=[0.01]).start()
        yield hub
        hub.shutdown()


def test_english_is_heard_and_a_known_name_is_spelt_right(speech):
    samples = spoken("Draft a reply to Priya Raman about the security review.")
    heard = speech.transcribe(samples, rate=RATE, language="en", names=["Marcus Webb", "Priya Raman"])
    assert "Priya Raman" in heard and "security review" in heard


def test_japanese_is_written_in_japanese_however_many_names_there_are(speech):
    names = [f"北斗精機{number}" for number in range(500)]
    heard = speech.transcribe(spoken("おしえて ください", "ja"), rate=RATE, language="ja", names=names)
    assert re.search("[ぁ-ん]", heard) and "北斗" not in heard  # the tiny model gets most of the words wrong


@pytest.mark.parametrize(
    "wave",
    [
        np.zeros(0),
        np.zeros(48_000),
        np.random.default_rng(1).normal(0, 900, 48_000),
        np.sin(np.arange(48_000) / 25) * 3000,
        np.pad(np.random.default_rng(1).normal(0, 6000, 400), 20_000),
    ],
    ids=["nothing", "silence", "fan", "hum", "click"],
)
def test_what_is_no_speech_gives_no_text(tmp_path, wave):
    assert LocalSpeech(tmp_path).transcribe(wave.astype("<i2").tobytes(), rate=16_000, language="ja", names=[]) == ""


def test_a_long_recording_is_cut_at_a_pause_and_loses_nothing():
    time = np.arange(45 * 48_000) / 48_000
    wave = np.sin(time * 2000) * 9000 * np.sin(time * 20) ** 2 * ((time < 24) | (time > 25))
    first, second = sound.passages(wave.astype("<i2").tobytes(), 48_000)
    assert 24 < len(first) / sound.RATE < 25
    assert len(first) + len(second) == 45 * sound.RATE


def test_a_damaged_model_says_which_folder_to_delete(speech, tmp_path):
    (tmp_path / TINY.name).mkdir()
    (tmp_path / TINY.name / "model.bin").write_bytes(b"half")
    with pytest.raises(Problem, match=f"damaged.*{TINY.name}"):
        LocalSpeech(tmp_path, TINY).transcribe(spoken("Hello there"), rate=RATE, language="en", names=[])


@pytest.mark.parametrize("resumes", [True, False])
def test_a_download_that_breaks_off_goes_on(hub, tmp_path, resumes):
    hub.cut, hub.resumes, told = 1_500_000, resumes, []
    with pytest.raises(Problem, match="unreachable"):
        fetch(RELEASE, tmp_path, lambda *_: None)
    hub.cut = None
    fetch(RELEASE, tmp_path, lambda *counts: told.append(counts))
    assert (tmp_path / "weights").read_bytes() == WEIGHTS
    assert (hub.starts[-1] > 0, told[-1]) == (resumes, (len(WEIGHTS),) * 2)


def test_other_bytes_are_discarded(hub, tmp_path):
    hub.body = b"<html>Sign in to the hotel's network</html>"
    with pytest.raises(Problem, match="altered"):
        fetch(RELEASE, tmp_path, lambda *_: None)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("status", [403, 302])
def test_a_refusal_or_a_redirect_to_another_site_ends_it(hub, tmp_path, status):
    hub.status, hub.body = status, b""
    with pytest.raises(Problem, match=f"refused.*{status}"):
        fetch(RELEASE, tmp_path, lambda *_: None)
    assert len(hub.starts) == 1
