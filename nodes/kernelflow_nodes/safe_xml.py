"""Reading XML that anyone may have written."""

from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

MAX_DEPTH = 50
MAX_TAGS = 4_000_000


class XmlError(Exception):
    """Why the text cannot be read, in words that follow a file's name."""


class UnsafeXmlError(XmlError):
    """The text may be well formed, but reading it could do harm."""


class _Builder(TreeBuilder):
    """Drops the namespaces, which only tell versions apart."""

    def __init__(self) -> None:
        super().__init__()
        self._depth = 0

    def start(self, tag: Any, attributes: Any, /) -> Element:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise UnsafeXmlError(f"is nested more than {MAX_DEPTH} deep")
        return super().start(tag.rpartition("}")[2], attributes)

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag.rpartition("}")[2])


def parse_xml(content: bytes) -> Element:
    if not content:
        raise XmlError("is empty")
    if content.count(b"<") > MAX_TAGS:
        raise UnsafeXmlError(f"has more than {MAX_TAGS:,} tags")
    parser = XMLParser(target=_Builder())
    try:
        parser.feed(content)
        root: Element = parser.close()
    except DefusedXmlException as error:
        raise UnsafeXmlError("declares XML entities, which are never expanded") from error
    except (ParseError, ValueError, LookupError) as error:
        raise XmlError(f"is not well-formed XML ({error})") from error
    return root
