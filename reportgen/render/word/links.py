"""Bookmarks, the links that lead to them, and the contents."""

from collections.abc import Iterator, Sequence

from reportgen.render.word.markup import Element, field, paragraph, run, w
from reportgen.report.blocks import Heading, Remark, Section


class Bookmarks:
    """Of the sections, and of the headings that a finding may point to."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self._titles = {section.id: section.title for section in sections}
        headings = [block for section in sections for block in section.blocks if isinstance(block, Heading)]
        anchors = [*self._titles, *(heading.anchor for heading in headings if heading.anchor)]
        self._numbers = {anchor: number for number, anchor in enumerate(anchors, start=100_001)}

    def marked(self, anchor: str, text: str) -> list[Element]:
        """The text, under a bookmark if it has an anchor."""
        if anchor not in self._numbers:
            return [run(text)]
        number = self._numbers[anchor]
        return [
            w("bookmarkStart", id=number, name=self._name(anchor)),
            run(text),
            w("bookmarkEnd", id=number),
        ]

    def link(self, anchor: str, text: str) -> Element:
        """Plain text where the report has no such place."""
        if anchor not in self._numbers:
            return run(text)
        return w("hyperlink", run(text, "Hyperlink"), anchor=self._name(anchor))

    def evidence(self, remark: Remark) -> list[Element]:
        """The way to a finding's evidence, where the report has that section."""
        if remark.section not in self._titles:
            return []
        anchor = remark.anchor if remark.anchor in self._numbers else remark.section
        return [run(" "), self.link(anchor, self._titles[remark.section])]

    def contents(self, width: float) -> Iterator[Element]:
        """The program that opens the file fills in the pages. LibreOffice would not, within a TOC field."""
        for place, (anchor, title) in enumerate(self._titles.items(), start=1):
            page = field(rf"PAGEREF {self._name(anchor)} \h", "")
            entry = w("hyperlink", run(f"{title}\t"), *page, anchor=self._name(anchor))
            yield paragraph("TOC1", [entry], dots_to=width, keep_with_next=place < len(self._titles))

    def _name(self, anchor: str) -> str:
        return f"_Ref{self._numbers[anchor]}"
