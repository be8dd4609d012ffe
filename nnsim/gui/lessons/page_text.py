"""A page's Markdown, shown without ever reading a file or an address."""

import math
import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QFontMetrics,
    QImage,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextImageFormat,
)
from PySide6.QtWidgets import QFrame, QTextBrowser, QToolTip

from nnsim.gui.lessons.formulas import typeset
from nnsim.gui.look import theme
from nnsim.gui.widgets.basic import plain_tip

_FORMULA = re.compile(r"(?<!\\)\$(?=\S)([^$\n]{1,300})(?<=\S)\$(?!\d)")  # so that "$5 or $6" is money
_MARK = "\ue000"  # stands for a formula while the Markdown is read
_MOST_FORMULAS = 40
_MARKDOWN = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML


def split_task(text: str) -> tuple[str, str]:
    """What a page says, and what it asks the reader to do, which is written as a quotation."""
    lines = text.splitlines()
    task = [line[1:].strip() for line in lines if line.startswith(">")]
    return "\n".join(line for line in lines if not line.startswith(">")), "\n".join(task)


class Sealed(QTextDocument):
    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        """A blank, since Qt takes no answer as leave to look on the disk."""
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(Qt.GlobalColor.transparent)
        return blank


class PageText(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setStyleSheet("QTextBrowser { background: transparent }")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setOpenLinks(False)
        self.anchorClicked.connect(_open_link)
        self.highlighted.connect(
            lambda url: QToolTip.showText(self.cursor().pos(), plain_tip(url.toString()) * url.isValid())
        )
        self._source: str | None = None

    def height_for(self, width: int) -> int:
        """It takes that width, and leaves room in it for a scroll bar, so that the lines break the same either way."""
        self.setFixedWidth(max(width, 40))
        self.setLineWrapMode(QTextBrowser.LineWrapMode.FixedPixelWidth)
        self.setLineWrapColumnOrWidth(self.width() - 10)
        return math.ceil(self.document().size().height())

    def show_markdown(self, text: str) -> None:
        if text == self._source:
            return
        self._source, text = text, text.replace(_MARK, "")
        old, document = self.document(), Sealed(self)
        document.setDefaultFont(theme.font(theme.READING))
        document.setDocumentMargin(1)
        document.setMarkdown(_FORMULA.sub(_MARK, text, _MOST_FORMULAS), _MARKDOWN)
        _restyle(document)
        for number, latex in enumerate(_FORMULA.findall(text)[:_MOST_FORMULAS]):
            _set_formula(document, latex, f"formula:{number}")
        was_ours = isinstance(old, Sealed)
        self.setDocument(document)
        if was_ours:
            old.deleteLater()


def _open_link(url: QUrl) -> None:
    if url.scheme() in ("http", "https", "mailto"):
        QDesktopServices.openUrl(url)


def _restyle(document: QTextDocument) -> None:
    """Compact, in the theme's colours, and with no pictures."""
    block = document.firstBlock()
    while block.isValid():
        cursor, spacing = QTextCursor(block), block.blockFormat()
        spacing.setTopMargin(0)
        spacing.setBottomMargin(2)
        cursor.setBlockFormat(spacing)
        for run in reversed(block.textFormats()):
            cursor.setPosition(block.position() + run.start)
            cursor.setPosition(block.position() + run.start + run.length, QTextCursor.MoveMode.KeepAnchor)
            style = run.format
            style.clearProperty(QTextFormat.Property.FontSizeAdjustment)
            if style.isAnchor() or spacing.headingLevel():
                style.setForeground(QColor(theme.POSITIVE if style.isAnchor() else theme.ACCENT))
            if style.isImageFormat():
                cursor.removeSelectedText()
            else:
                cursor.setCharFormat(style)
        block = block.next()


def _set_formula(document: QTextDocument, latex: str, name: str) -> None:
    cursor, font = document.find(_MARK), document.defaultFont()
    if cursor.isNull():
        return
    descent = QFontMetrics(font).descent()
    if (found := typeset(latex, round(1.12 * font.pixelSize()), theme.INK, descent)) is None:
        cursor.insertText(f"${latex}$")
        return
    (picture, depth), style = found, QTextImageFormat()
    document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)
    font.setPixelSize(round(font.pixelSize() * depth / descent))  # Qt sinks a picture by its font's descent
    style.setFont(font)
    style.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignBaseline)
    style.setName(name)
    style.setWidth(picture.deviceIndependentSize().width())
    style.setHeight(picture.deviceIndependentSize().height())
    cursor.insertImage(style)
