"""Dresses Qt's own widgets in the theme, with a palette and a style sheet."""

from PySide6.QtGui import QColor, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from nnsim.gui.look import theme


def apply_theme(app: QApplication) -> None:
    for weight in ("Regular", "SemiBold"):
        QFontDatabase.addApplicationFont(theme.resource_path(f"fonts/Inter-{weight}.otf"))
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(theme.resource_path("icon.svg")))
    use(theme.Look())


def use(new: theme.Look) -> None:
    """Widgets that exist already keep their old fonts and colours, so the window builds its views again."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if new == theme.look and app.styleSheet():
        return
    theme.set_look(new)
    palette = QPalette(QColor(theme.PAPER), QColor(theme.PAPER))
    for role, colour in (
        (QPalette.ColorRole.WindowText, theme.INK),
        (QPalette.ColorRole.Text, theme.INK),
        (QPalette.ColorRole.Base, theme.PAPER),
        (QPalette.ColorRole.AlternateBase, theme.CANVAS),
        (QPalette.ColorRole.ButtonText, theme.INK),
        (QPalette.ColorRole.PlaceholderText, theme.MUTED),
        (QPalette.ColorRole.Highlight, theme.ACCENT),
        (QPalette.ColorRole.HighlightedText, theme.PAPER),
    ):
        palette.setColor(role, QColor(colour))
    app.setPalette(palette)
    app.setStyleSheet(_style_sheet())
    app.setFont(theme.font())  # last, since a new style brings back the system's fonts for menus and headers


def _style_sheet() -> str:
    paper, canvas, line = theme.PAPER, theme.CANVAS, theme.LINE
    ink, muted, faint = theme.INK, theme.MUTED, theme.FAINT
    accent, accent_wash, problem, problem_wash = theme.ACCENT, theme.ACCENT_WASH, theme.PROBLEM, theme.PROBLEM_WASH
    chevron, small = theme.resource_path("chevron.svg"), theme.px(theme.SMALL)
    bar = 0 if theme.look.presenting else 9  # the wheel still scrolls
    return f"""
    QMenuBar {{ background: {paper}; border-bottom: 1px solid {line}; }}
    QMenuBar::item {{ padding: 4px 10px; }}
    QMenu {{ background: {paper}; border: 1px solid {faint}; padding: 4px; }}
    QMenu::item {{ padding: 5px 22px 5px 14px; }}
    QMenu::item:selected, QMenuBar::item:selected {{ background: {accent_wash}; color: {ink}; }}
    QMenu::item:disabled, QWidget:disabled {{ color: {faint}; }}
    QMenu::separator {{ height: 1px; background: {line}; margin: 4px; }}
    QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
    QStatusBar {{ border-top: 1px solid {line}; }}
    QStatusBar::item {{ border: none; }}
    QToolTip {{ background: {ink}; color: {paper}; border: none; padding: 5px; }}
    QSplitter::handle {{ background: {line}; }}
    QSplitter::handle:hover {{ background: {accent}; }}
    #transport {{ background: {paper}; border-bottom: 1px solid {line}; }}
    #palette {{ background: {paper}; border-right: 1px solid {line}; }}
    #task {{ background: {accent_wash}; border-radius: 8px; }}
    QCheckBox::indicator:unchecked {{ border: 1px solid {muted}; border-radius: 2px; width: 11px; height: 11px; }}
    #popup {{ background: {paper}; border: 1px solid {faint}; }}
    #banner {{ background: {paper}; border: 1px solid {faint}; border-radius: 8px; }}
    #banner[blocks="true"] {{ background: {problem_wash}; border-color: {problem}; }}
    #bubble {{ background: {ink}; color: {paper}; border-radius: 6px; padding: 6px 9px; }}
    QLineEdit, QComboBox, QPushButton, QPlainTextEdit {{
        background: {paper}; border: 1px solid {line}; border-radius: 6px; padding: 4px 7px; }}
    QLineEdit:focus, QComboBox:focus, QPushButton:focus, QPlainTextEdit:focus {{ border-color: {accent}; }}
    QPushButton {{ padding: 4px 11px; }}
    QPushButton:hover, QToolButton:hover {{ background: {canvas}; }}
    QPushButton:pressed, QToolButton:checked {{ background: {accent_wash}; }}
    QPushButton#main {{ background: {ink}; color: {paper}; padding: 5px 16px; }}
    QPushButton#main:disabled {{ background: {faint}; }}
    QProgressBar {{ background: {line}; border: none; border-radius: 4px; min-width: 160px; }}
    QProgressBar::chunk {{ background: {accent}; border-radius: 4px; }}
    QPushButton#chooser {{ text-align: left; padding: 4px 7px; }}
    #chevron {{ image: url("{chevron}"); }}
    QPushButton#link {{ border-color: transparent; color: {muted}; }}
    QPushButton#small_link {{ border-color: transparent; color: {muted}; padding: 1px 6px; font-size: {small}px; }}
    QPushButton#group {{ border-color: transparent; color: {muted}; padding: 0; font-size: 11px; }}
    QPushButton#group:checked {{ color: {ink}; background: {canvas}; }}
    QPushButton#group:focus {{ border-color: {accent}; }}
    QListWidget {{ border: none; outline: none; }}
    QListWidget::item {{ padding: 4px; }}
    QListWidget::item:selected {{ background: {accent_wash}; color: {ink}; }}
    QComboBox#small {{ padding: 1px 6px; border-color: transparent; color: {muted}; }}
    QToolButton#phase {{ color: {muted}; padding: 1px 3px; }}
    QToolButton#phase:checked {{ color: {accent}; border-color: transparent; }}
    QLineEdit#compact {{ padding: 1px 3px; }}
    QSlider::handle:horizontal:disabled {{ background: {faint}; }}
    QLineEdit#name {{ border-color: transparent; color: {accent}; padding: 1px 2px; }}
    QLineEdit#name:hover, QLineEdit#name:focus {{ border-color: {accent}; }}
    QComboBox {{ combobox-popup: 0; }}
    QComboBox::drop-down {{ border: none; width: 20px; }}
    QComboBox::down-arrow {{ image: url("{chevron}"); width: 9px; height: 9px; }}
    QComboBox QAbstractItemView {{ background: {paper}; border: 1px solid {faint}; outline: none;
        selection-background-color: {accent_wash}; selection-color: {ink}; }}
    QToolButton {{ border: 1px solid transparent; border-radius: 6px; padding: 2px; }}
    QToolButton:checked, QToolButton:focus {{ border-color: {accent}; }}
    QToolButton#play {{ background: {ink}; border-radius: 21px; }}
    QToolButton#play:hover {{ background: {accent}; }}
    QSlider::groove:horizontal {{ height: 4px; background: {line}; border-radius: 2px; }}
    QSlider::handle:horizontal {{ background: {ink}; width: 14px; margin: -5px 0; border-radius: 7px; }}
    QTabBar::tab {{ color: {muted}; padding: 4px 1px; margin-right: 9px; border-bottom: 2px solid transparent; }}
    QTabBar::tab:selected:focus {{ color: {accent}; border-color: {accent}; }}
    QSlider::handle:horizontal:focus {{ background: {accent}; }}
    QPushButton#link:focus, QPushButton#small_link:focus, QComboBox#small:focus {{ border-color: {accent}; }}
    QTabBar::tab:selected {{ color: {ink}; border-color: {ink}; }}
    QTableView, QHeaderView {{ border: none; background: {paper}; outline: none; }}
    QHeaderView::section, QTableCornerButton::section {{
        background: {paper}; color: {muted}; border: none; padding: 0 3px; }}
    QScrollBar {{ background: {canvas}; border: none; }}
    QScrollBar:horizontal {{ height: {bar}px; }}
    QScrollBar:vertical {{ width: {bar}px; }}
    QScrollBar::handle {{ background: {faint}; border-radius: 4px; }}
    QScrollBar::handle:horizontal {{ min-width: 24px; }}
    QScrollBar::handle:vertical {{ min-height: 24px; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    """
