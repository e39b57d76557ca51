"""Markdown to blocks, so that every format shows the same."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.tree import SyntaxTreeNode

from reportgen.report.blocks import Block, Cell
from reportgen.report.own.tables import aligned_table, holds_numbers
from reportgen.report.prose import Code, Divider, Image, ItemList, Paragraph, Picture, Quote, Span, Subheading

_SAFE_LINK = re.compile(r"https?://[^/]|mailto:.", re.IGNORECASE)
_REMOTE = re.compile(r"([a-z][a-z0-9+.-]+:)?//", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*\n(.+\n)*?---\n")
_NOTE = re.compile(r"\[\^[^\]]+\]:|\[[^\]]+\]: *[^\s./:#]+ *$")  # a footnote, or a word that is no address
_DEEPEST_HEADING = 4


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802 (the library's name)
        """Any link is parsed, and `_SAFE_LINK` decides which of them keep their address."""
        return True


def parse(text: str) -> SyntaxTreeNode:
    """CommonMark with GitHub's tables and strikethrough. Raw HTML stays text."""
    parser = _Parser("js-default", {"html": False})
    parser.block.ruler.at("reference", _reference_unless_note, {"alt": ["paragraph"]})
    return SyntaxTreeNode(parser.parse(_FRONT_MATTER.sub("", text)))


def _reference_unless_note(state: StateBlock, line: int, end: int, asks_if_paragraph_ends: bool) -> bool:
    """A note would pass for a link's definition, which is not shown. It starts a paragraph instead."""
    if _NOTE.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line]):
        return asks_if_paragraph_ends
    return reference(state, line, end, asks_if_paragraph_ends)


def count_images(tree: SyntaxTreeNode) -> int:
    return sum(node.type == "image" and not _REMOTE.match(str(node.attrs["src"])) for node in tree.walk())


@dataclass(kw_only=True)
class Converter:
    """Turns one file's tree into blocks."""

    title: str  # of the section
    load_image: Callable[[str], Image]  # by its address in the file
    _open_headings: list[str] = field(default_factory=list)  # the tags of those that the text is under

    def convert(self, tree: SyntaxTreeNode) -> list[Block]:
        blocks = self._blocks(tree.children[:1])
        repeats_title = (
            len(blocks) == 1
            and isinstance(blocks[0], Subheading)
            and _plain(blocks[0].spans).casefold() == self.title.strip().casefold()
        )
        if repeats_title:
            blocks, self._open_headings = [], []
        return blocks + self._blocks(tree.children[1:])

    def _blocks(self, nodes: Iterable[SyntaxTreeNode]) -> list[Block]:
        return [block for node in nodes for block in self._block(node)]

    def _block(self, node: SyntaxTreeNode) -> Iterator[Block]:
        match node.type:
            case "paragraph":
                yield from self._paragraph(node)
            case "heading":
                spans, pictures = self._spans_and_pictures(node)
                if spans:
                    yield Subheading(spans=spans, depth=self._depth(node.tag))
                yield from pictures
            case "bullet_list" | "ordered_list":
                start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
                yield ItemList(items=[self._blocks(item.children) for item in node.children], start=start)
            case "blockquote":
                yield Quote(self._blocks(node.children))
            case "fence" | "code_block":
                yield Code(node.content.rstrip("\n").expandtabs(4))
            case "hr":
                yield Divider()
            case "table":
                yield from self._table(node)

    def _depth(self, tag: str) -> int:
        """One more than that of the heading which it is under, so that no level is skipped."""
        self._open_headings = [*(above for above in self._open_headings if above < tag), tag]
        return min(len(self._open_headings), _DEEPEST_HEADING)

    def _paragraph(self, node: SyntaxTreeNode) -> Iterator[Block]:
        """An image stands on its own, between the words before and after it."""
        for _, run in groupby(self._inline(node, Span("")), key=type):
            spans, pictures = _apart(list(run))
            if _plain(spans):
                yield Paragraph(spans)
            yield from pictures

    def _table(self, node: SyntaxTreeNode) -> Iterator[Block]:
        """Any images in its cells follow it."""
        lines = [line.children for line in node.walk() if line.type == "tr"]
        contents = [[self._spans_and_pictures(cell) for cell in line] for line in lines]
        header, *rows = ([_cell(spans) for spans, _ in line] for line in contents)
        alignments = [cell.attrs.get("style") for cell in lines[0]]
        numeric = [
            alignment == "text-align:right" if alignment else holds_numbers(rows, column)
            for column, alignment in enumerate(alignments)
        ]
        yield aligned_table(caption="", columns=[cell.text for cell in header], rows=rows, numeric=numeric)
        yield from (picture for line in contents for _, pictures in line for picture in pictures)

    def _spans_and_pictures(self, node: SyntaxTreeNode) -> tuple[list[Span], list[Picture]]:
        return _apart(list(self._inline(node, Span(""))))

    def _inline(self, parent: SyntaxTreeNode, style: Span) -> Iterator[Span | Picture]:
        for node in parent.children:
            match node.type:
                case "inline":
                    yield from self._inline(node, style)
                case "strong":
                    yield from self._inline(node, replace(style, bold=True))
                case "em":
                    yield from self._inline(node, replace(style, italic=True))
                case "s":
                    yield from self._inline(node, replace(style, struck=True))
                case "link":
                    yield from self._inline(node, replace(style, link=_safe(str(node.attrs["href"]))))
                case "image":
                    yield self._image(node, style)
                case "softbreak":
                    yield replace(style, text=" ")
                case "hardbreak":
                    yield replace(style, text="\n")
                case _ if node.content:
                    yield replace(style, text=node.content, code=node.type == "code_inline")

    def _image(self, node: SyntaxTreeNode, style: Span) -> Span | Picture:
        """A remote one is never fetched: its description links to it."""
        address, caption = str(node.attrs["src"]), str(node.attrs.get("title", ""))
        described = _plain(self._spans_and_pictures(node)[0]) or caption
        if _REMOTE.match(address):
            return replace(style, text=described or address, link=style.link or _safe(address))
        return Picture(image=self.load_image(address), alt=described or self.title, caption=caption)


def _safe(address: str) -> str:
    """Nothing for a script, or for a file that the reader of the report will not have."""
    return address if _SAFE_LINK.match(address) else ""


def _apart(items: Sequence[Span | Picture]) -> tuple[list[Span], list[Picture]]:
    spans = [item for item in items if isinstance(item, Span)]
    if spans:  # the gap beside an image is no part of the words
        spans[0] = replace(spans[0], text=spans[0].text.lstrip())
        spans[-1] = replace(spans[-1], text=spans[-1].text.rstrip())
    return spans, [item for item in items if isinstance(item, Picture)]


def _plain(spans: Iterable[Span]) -> str:
    return "".join(span.text for span in spans).strip()


def _cell(spans: Sequence[Span]) -> Cell:
    is_plain = all(span == Span(span.text) for span in spans)
    return Cell(_plain(spans), spans=() if is_plain else spans)
