"""OpenAI's own Whisper files (Apache-2.0), pinned so that only these very bytes are ever loaded."""

from typing import NamedTuple


class File(NamedTuple):
    size: int
    sha256: str


class Release(NamedTuple):
    name: str
    revision: str
    files: dict[str, File]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())


SMALL = Release(
    "whisper-small",
    "973afd24965f72e36ca33b3055d56a652f456b4d",
    {
        "preprocessor_config.json": File(184_990, "9b5cd03a36fbb8a627c64d98a5b5b126ead95a77720723944487311f0110b666"),
        "tokenizer.json": File(2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"),
        "config.json": File(1_967, "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"),
        "model.safetensors": File(966_995_080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"),
    },
)
