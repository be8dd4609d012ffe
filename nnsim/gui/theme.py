"""Every colour, font and size of the window."""

from functools import cache
from importlib.resources import files
from pathlib import Path

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetricsF, QIcon, QPalette, QPen
from PySide6.QtWidgets import QApplication

NEGATIVE = "#e8820c"
ZERO = "#f4f5f6"
POSITIVE = "#1673b8"
ACCENT = "#7a3fd1"  # look here now
ACCENT_WASH = "#f1eafb"
INK = "#1c2733"
MUTED = "#5f6b7a"
FAINT = "#aab2bd"
LINE = "#dde1e6"
PAPER = "#ffffff"
CANVAS = "#f4f5f6"
ERROR = "#a3480a"  # a δ or a gradient
TEST = "#0d7d6c"
PROBLEM = "#b3261e"
PROBLEM_WASH = "#fdeceb"
NOTE = "#fff8d6"
# After the first two, Okabe and Ito's colours, which the colour-blind can tell apart.
CLASS_COLOURS = (
    NEGATIVE,
    POSITIVE,
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#b8a800",
    "#555555",
    ACCENT,
    "#8c510a",
)
CURVE_COLOURS = (NEGATIVE, "#56b4e9", "#cc79a7", "#009e73", ACCENT, "#8c510a", "#d55e00", "#b8a800", POSITIVE)
CLASS_SYMBOLS = ("s", "o", "t1", "d", "t", "p", "star", "h", "+")  # pyqtgraph's names

SMALL, BODY, LARGE, HUGE = 12, 13, 15, 22
SMALLEST_WINDOW = (1000, 640)
PLOTS_WIDTH = 420
PANEL_HEIGHT = 170
WORKING_HEIGHT = 204
CURVES_HEIGHT = 180
GHOSTS_HEIGHT = 250


def resource_path(name: str) -> str:
    return Path(str(files("nnsim_resources") / name)).as_posix()


def class_colour(label: int) -> str:
    return CLASS_COLOURS[label % len(CLASS_COLOURS)]


def class_symbol(label: int) -> str:
    return CLASS_SYMBOLS[label % len(CLASS_SYMBOLS)]


@cache
def font(size: int = BODY, *, bold: bool = False, tabular: bool = False) -> QFont:
    result = QFont("Inter")
    result.setPixelSize(size)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    result.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    if tabular:
        result.setFeature(QFont.Tag("tnum"), 1)
    return result


def fitting_font(text: str, width: float, largest: int, *, bold: bool = False, tabular: bool = False) -> QFont:
    """The largest that keeps every digit of `text` within `width`, down to what can be read."""
    for size in range(largest, 8, -1):
        if QFontMetricsF(found := font(size, bold=bold, tabular=tabular)).horizontalAdvance(text) <= width:
            break
    return found


def tint(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def pen(colour: str | QColor, width: float = 1.0, *, dashed: bool = False) -> QPen:
    result = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap)
    result.setCosmetic(True)
    if dashed:
        result.setDashPattern([8 / width, 4 / width])
    return result


@cache
def icon(name: str, colour: str = INK) -> QIcon:
    result: QIcon = qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=FAINT)
    return result


def apply_theme(app: QApplication) -> None:
    for weight in ("Regular", "SemiBold"):
        QFontDatabase.addApplicationFont(resource_path(f"fonts/Inter-{weight}.otf"))
    app.setStyle("Fusion")
    palette = QPalette(QColor(PAPER), QColor(PAPER))
    for role, colour in (
        (QPalette.ColorRole.WindowText, INK),
        (QPalette.ColorRole.Text, INK),
        (QPalette.ColorRole.ButtonText, INK),
        (QPalette.ColorRole.PlaceholderText, MUTED),
        (QPalette.ColorRole.Highlight, ACCENT),
        (QPalette.ColorRole.HighlightedText, PAPER),
    ):
        palette.setColor(role, QColor(colour))
    app.setPalette(palette)
    app.setFont(font())
    app.setWindowIcon(QIcon(resource_path("icon.svg")))
    app.setStyleSheet(_style_sheet())


def _style_sheet() -> str:
    return f"""
    QMenuBar {{ background: {PAPER}; border-bottom: 1px solid {LINE}; }}
    QMenuBar::item {{ padding: 4px 10px; }}
    QMenu {{ background: {PAPER}; border: 1px solid {FAINT}; padding: 4px; }}
    QMenu::item {{ padding: 5px 22px 5px 14px; }}
    QMenu::item:selected, QMenuBar::item:selected {{ background: {ACCENT_WASH}; color: {INK}; }}
    QMenu::item:disabled, QWidget:disabled {{ color: {FAINT}; }}
    QMenu::separator {{ height: 1px; background: {LINE}; margin: 4px; }}
    QStatusBar {{ border-top: 1px solid {LINE}; }}
    QStatusBar::item {{ border: none; }}
    QToolTip {{ background: {INK}; color: {PAPER}; border: none; padding: 5px; }}
    QSplitter::handle {{ background: {LINE}; }}
    QSplitter::handle:hover {{ background: {ACCENT}; }}
    #transport {{ background: {PAPER}; border-bottom: 1px solid {LINE}; }}
    #palette {{ background: {PAPER}; border-right: 1px solid {LINE}; }}
    #popup {{ background: {PAPER}; border: 1px solid {FAINT}; }}
    #banner {{ background: {PAPER}; border: 1px solid {FAINT}; border-radius: 8px; }}
    #banner[blocks="true"] {{ background: {PROBLEM_WASH}; border-color: {PROBLEM}; }}
    #bubble {{ background: {INK}; color: {PAPER}; border-radius: 6px; padding: 6px 9px; }}
    QLineEdit, QComboBox, QPushButton, QPlainTextEdit {{
        background: {PAPER}; border: 1px solid {LINE}; border-radius: 6px; padding: 4px 7px; }}
    QLineEdit:focus, QComboBox:focus, QPushButton:focus, QPlainTextEdit:focus {{ border-color: {ACCENT}; }}
    QPushButton {{ padding: 4px 11px; }}
    QPushButton:hover, QToolButton:hover {{ background: {CANVAS}; }}
    QPushButton:pressed, QToolButton:checked {{ background: {ACCENT_WASH}; }}
    QPushButton#main {{ background: {INK}; color: {PAPER}; padding: 5px 16px; }}
    QPushButton#main:disabled {{ background: {FAINT}; }}
    QProgressBar {{ background: {LINE}; border: none; border-radius: 4px; min-width: 160px; }}
    QProgressBar::chunk {{ background: {ACCENT}; border-radius: 4px; }}
    QPushButton#chooser {{ text-align: left; padding: 4px 7px; }}
    #chevron {{ image: url("{resource_path("chevron.svg")}"); }}
    QPushButton#link {{ border-color: transparent; color: {MUTED}; }}
    QPushButton#small_link {{ border-color: transparent; color: {MUTED}; padding: 1px 6px; font-size: {SMALL}px; }}
    QComboBox#small {{ padding: 1px 6px; border-color: transparent; color: {MUTED}; }}
    QToolButton#phase {{ color: {MUTED}; padding: 1px 3px; }}
    QToolButton#phase:checked {{ color: {ACCENT}; border-color: transparent; }}
    QLineEdit#compact {{ padding: 1px 3px; }}
    QSlider::handle:horizontal:disabled {{ background: {FAINT}; }}
    QLineEdit#name {{ border-color: transparent; color: {ACCENT}; padding: 1px 2px; }}
    QLineEdit#name:hover, QLineEdit#name:focus {{ border-color: {ACCENT}; }}
    QComboBox {{ combobox-popup: 0; }}
    QComboBox::drop-down {{ border: none; width: 20px; }}
    QComboBox::down-arrow {{ image: url("{resource_path("chevron.svg")}"); width: 9px; height: 9px; }}
    QComboBox QAbstractItemView {{ background: {PAPER}; border: 1px solid {FAINT}; outline: none;
        selection-background-color: {ACCENT_WASH}; selection-color: {INK}; }}
    QToolButton {{ border: 1px solid transparent; border-radius: 6px; padding: 2px; }}
    QToolButton:checked, QToolButton:focus {{ border-color: {ACCENT}; }}
    QToolButton#play {{ background: {INK}; border-radius: 21px; }}
    QToolButton#play:hover {{ background: {ACCENT}; }}
    QSlider::groove:horizontal {{ height: 4px; background: {LINE}; border-radius: 2px; }}
    QSlider::handle:horizontal {{ background: {INK}; width: 14px; margin: -5px 0; border-radius: 7px; }}
    QTabBar::tab {{ color: {MUTED}; padding: 4px 1px; margin-right: 9px; border-bottom: 2px solid transparent; }}
    QTabBar::tab:selected {{ color: {INK}; border-color: {INK}; }}
    QTableView, QHeaderView {{ border: none; background: {PAPER}; outline: none; }}
    QHeaderView::section, QTableCornerButton::section {{
        background: {PAPER}; color: {MUTED}; border: none; padding: 0 3px; }}
    QScrollBar {{ background: {CANVAS}; border: none; }}
    QScrollBar:horizontal {{ height: 9px; }}
    QScrollBar:vertical {{ width: 9px; }}
    QScrollBar::handle {{ background: {FAINT}; border-radius: 4px; }}
    QScrollBar::handle:horizontal {{ min-width: 24px; }}
    QScrollBar::handle:vertical {{ min-height: 24px; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    """
