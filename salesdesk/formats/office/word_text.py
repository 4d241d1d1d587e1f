"""The body of a Word file as plain text, with all tracked changes accepted."""

from collections.abc import Iterator

from salesdesk.formats.office.container import open_package
from salesdesk.formats.office.word_markup import CHARACTERS, NO_TEXT, body_of, children
from salesdesk.formats.package import Element, local_name


def word_text(data: bytes) -> str:
    """A paragraph or a table row a line, with text boxes and content controls. An empty paragraph is an empty line."""
    package, main = open_package(data)
    return "\n".join(_lines(body_of(package.xml(main))))


def _lines(parent: Element) -> Iterator[str]:
    for element in parent:
        name = local_name(element)
        if name == "p":
            yield "".join(_pieces(element))
        elif name == "tr":
            yield "\t".join(map(_cell_text, children(element, "tc"))).rstrip("\t")
        elif name not in NO_TEXT:
            yield from _lines(element)


def _cell_text(cell: Element) -> str:
    lines = "\n".join(_lines(cell)).replace("\t", " ").split("\n")
    return " ".join(filter(None, lines))


def _pieces(parent: Element) -> Iterator[str]:
    for element in parent:
        name = local_name(element)
        if name == "t":
            yield element.text or ""
        elif name in CHARACTERS:
            yield CHARACTERS[name]
        elif name == "txbxContent":
            yield from (f"{line}\n" for line in _lines(element))
        elif name not in NO_TEXT:
            yield from _pieces(element)
