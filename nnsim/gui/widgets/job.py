"""Long work that is not training, such as reading a file: on a thread, with progress and Cancel."""

from collections.abc import Callable, Generator
from threading import Event, Thread
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from nnsim.data.importing.options import Progress
from nnsim.errors import NnsimError
from nnsim.gui.look import theme
from nnsim.gui.widgets.basic import Text, button, row

_STEPS = 1000


class CancelledError(Exception):
    pass


class Run:
    """Everything that the thread touches, so that a cancelled one can be left to end by itself."""

    def __init__(self, work: Callable[[Progress], Any]) -> None:
        self.share, self.result = 0.0, None
        self.error: Exception | None = None
        self.cancelled = Event()
        self.thread = Thread(target=self._run, args=(work,), name="nnsim job", daemon=True)
        self.thread.start()

    def _progress(self, share: float) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        self.share = share

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.result = work(self._progress)
        except CancelledError:
            pass
        except Exception as error:
            self.error = error


class JobBar(QWidget):
    """It runs one job at a time, and is seen only while it does."""

    def __init__(self, on_cancel: Callable[[], object] = lambda: None) -> None:
        super().__init__()
        self._run: Run | None = None
        self._stepwise: tuple[Generator[float, None, Any], Callable[[Any], object]] | None = None
        self._finish: tuple[Callable[[Any], object], Callable[[str], object]]
        self.label, self.bar = Text(), QProgressBar(maximum=_STEPS, textVisible=False)
        self.bar.setFixedHeight(8)
        self.cancel_button = button("Cancel", self.cancel, "Stop this, and change nothing", "small_link")
        self.cancel_button.clicked.connect(lambda: on_cancel())
        self.setLayout(row(self.label, self.bar, self.cancel_button))
        self._timer = QTimer(self, interval=15)
        self._timer.timeout.connect(self._poll)
        self.hide()

    @property
    def busy(self) -> bool:
        return bool(self._run or self._stepwise)

    def start(
        self,
        text: str,
        work: Callable[[Progress], Any],
        on_done: Callable[[Any], object],
        on_error: Callable[[str], object],
    ) -> None:
        self.cancel()
        self._run, self._finish = Run(work), (on_done, on_error)
        self._begin(text)

    def wait(self, seconds: float | None = None) -> None:
        """If the job ends in that time, it is as if it had been done on this thread."""
        if self._run:
            self._run.thread.join(seconds)
            self._poll()

    def follow(self, text: str, work: Generator[float, None, Any], on_done: Callable[[Any], object]) -> None:
        """For work that must be done on the window's thread. It yields its share done, and goes on at the next tick."""
        self.cancel()
        self._stepwise = work, on_done
        self._begin(text)

    def _begin(self, text: str) -> None:
        self.label.setText(text)
        self.label.setFont(theme.font())  # it outlasts changes of theme
        self.label.set_colour(theme.INK)
        self.bar.setValue(0)
        self.show()
        self._timer.start()

    def _go_on(self, work: Generator[float, None, Any], on_done: Callable[[Any], object]) -> None:
        try:
            self.bar.setValue(round(_STEPS * next(work)))
        except StopIteration as done:
            self.cancel()
            on_done(done.value)
        except Exception:
            self.cancel()
            raise

    def cancel(self) -> None:
        if self._stepwise:
            self._stepwise[0].close()
        self._stepwise = None
        if self._run:
            self._run.cancelled.set()
        self._run = None
        self._timer.stop()
        self.hide()

    def _poll(self) -> None:
        if self._stepwise:
            self._go_on(*self._stepwise)
            return
        if (run := self._run) is None:
            return
        self.bar.setValue(round(_STEPS * run.share))
        if not run.thread.is_alive():
            self.cancel()
            on_done, on_error = self._finish
            if run.error is None:
                on_done(run.result)
            elif isinstance(run.error, NnsimError):
                on_error(str(run.error))
            else:
                raise run.error
