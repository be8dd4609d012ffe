"""A scratch Wine prefix, with what Debian's Wine 8 lacks of Windows 10. None of this goes into the product."""

import os
import shutil
import subprocess
from pathlib import Path

from runtime import PYTHON, WINDOWS, conda_packages, run

# Qt names these, and nnsim never comes to use them.
_CONVERTERS = """open close reset getMaxCharSize getName getToUCallBack getFromUCallBack setToUCallBack setFromUCallBack
    cbToUWriteUChars cbFromUWriteUChars toUnicode fromUnicode toUCountPending fromUCountPending getStandardName
    getAvailableName countAvailable"""
_UNUSED = {
    "icuuc": [f"ucnv_{name}" for name in _CONVERTERS.split()]
    + [f"UCNV_{way}_U_CALLBACK_SUBSTITUTE" for way in ("FROM", "TO")],
    "mscms": ["GetColorProfileFromHandle", "CloseColorProfile", "WcsCreateIccProfile", "OpenColorProfileW"],
}
_EXPORTS = {library: [f"{name}=nothing" for name in names] for library, names in _UNUSED.items()}
_EXPORTS["bcryptprimitives"] = ["ProcessPrng=advapi32.SystemFunction036"]


class Wine:
    def __init__(self, home: Path) -> None:
        self.drive = home / ".wine/drive_c"
        self._output = subprocess.Popen("cat", stdin=subprocess.PIPE).stdin  # Python there cannot write to our files
        self.environment = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY", "PATH") if name in os.environ}
        self.environment |= {"HOME": str(home), "LANG": "C.UTF-8", "WINEDEBUG": "-all"}
        self.environment["KMP_AFFINITY"] = "disabled"  # or PyTorch, in the tests, asks what Wine cannot answer
        self.environment["WINEDLLOVERRIDES"] = "winedbg.exe,winemenubuilder.exe,mscoree,mshtml=;ucrtbase,mscms=n,b"

    def set_up(self) -> None:
        self.run("wineboot", "--init")
        self.run("winecfg", "-v", "win10")
        self.end()
        system, source = self.drive / "windows/system32", self.drive / "stub.c"
        source.write_text("long long nothing(void) { return 0; }\n")
        for library, exports in _EXPORTS.items():
            source.with_suffix(".def").write_text("\n".join(["EXPORTS", *exports]))
            run(
                "x86_64-w64-mingw32-gcc", "-shared", "-o", system / f"{library}.dll", source, source.with_suffix(".def")
            )
        shutil.copy(conda_packages(WINDOWS, f"python={PYTHON}")["ucrt"] / "ucrtbase.dll", system)
        shutil.copy("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf", self.drive / "windows/Fonts")

    def run(self, *command: object, timeout: float = 300, check: bool = True, cwd: Path | None = None) -> int:
        streams = {"input": b"", "stdout": self._output, "stderr": self._output}
        words = ["wine", *map(str, command)]
        return subprocess.run(words, env=self.environment, timeout=timeout, check=check, cwd=cwd, **streams).returncode

    def end(self) -> None:
        subprocess.run(["wineserver", "--kill"], env=self.environment)
        subprocess.run(["wineserver", "--wait"], env=self.environment)
