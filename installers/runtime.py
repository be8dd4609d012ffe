"""A folder with Python, nnsim and its libraries for any of the three systems. Nothing is frozen or compiled."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import PathDistribution
from pathlib import Path

PYTHON = "3.13"
WORK = Path("build/installers").absolute()
TOOLS = Path(sys.executable).parent


@dataclass(frozen=True)
class System:
    conda: str
    wheels: str
    library: str  # Python's own, within the runtime


WINDOWS = System("win-64", "x86_64-pc-windows-msvc", "Lib")
MACOS = System("osx-arm64", "aarch64-apple-darwin", f"lib/python{PYTHON}")
LINUX = System("linux-64", "x86_64-manylinux_2_34", f"lib/python{PYTHON}")

_UNUSED_PACKAGES = re.compile(
    "pip|tk|readline|ncurses|libsqlite|icu|openssl|ca-certificates|tzdata|ucrt|vcomp14|ld_impl.*|lib(gomp|gcc|python)"
)
_UNUSED_FILES = re.compile(
    r"""include|share|libs|Scripts|Tools|Library|lib/(pkgconfig|cmake|libpython.*|python3\.1)|bin/(?!python3\.\d\d$).*
    |.*\.(pdb|lib|a|pyi|h|pxd)
    |.*/(__pycache__|tests?|examples|direct_url\.json|RECORD|uv_\w+\.json)|.*/site-packages/(bin|\.lock)
    |.*/(idlelib|venv|peegee|tkinter|turtledemo|ensurepip|pydoc_data|sqlite3|curses|config-3[^/]*|onnx/backend)
    |.*/(_tkinter|_sqlite3|_ssl|_hashlib|_curses\w*|readline|_(ctypes_)?test\w*|_avif|_imagingft)\.[^/]*(pyd|so)""",
    re.VERBOSE,
)
_QT_MODULES = "Core|Gui|Widgets|Svg|SvgWidgets|OpenGL|OpenGLWidgets|Test"  # pyqtgraph asks for the last three
_USED_OF_QT = re.compile(
    rf"""\w+\.py|support/.*|Qt6?({_QT_MODULES})\.(pyd|dll|abi3\.so)|(lib)?pyside6\.abi3\..*|(msvcp|vcruntime)\w+\.dll
    |Qt/lib/((libQt6|Qt)({_QT_MODULES}|DBus|XcbQpa|WaylandClient|WlShellIntegration)\.|libicu).*
    |(Qt/)?plugins/(platforms/(lib)?q(windows|cocoa|xcb|wayland|offscreen)\.|imageformats/(lib)?q(svg|jpeg|gif)\.
        |iconengines/|wayland-(shell-integration/libxdg|decoration-client/)|platformthemes/libqxdg
        |platforminputcontexts/lib(compose|ibus)).*""",
    re.VERBOSE,
)


def run(*command: object, **options) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def conda_packages(system: System, *wanted: str) -> dict[str, Path]:
    """As they are unpacked. Installing them would write this machine's paths into them, and break their signatures."""
    settings = {"MAMBA_ROOT_PREFIX": str(WORK / "conda"), "CONDA_OVERRIDE_OSX": "14", "CONDA_OVERRIDE_WIN": "10"}
    options = "--yes --json --download-only --override-channels --channel conda-forge --name unused --platform"
    plan = run("micromamba", "create", *options.split(), system.conda, *wanted, env=os.environ | settings)
    return {
        each["name"]: next(
            WORK.glob(f"conda/pkgs/**/{each['subdir']}/{each['name']}-{each['version']}-{each['build']}/")
        )
        for each in json.loads(plan)["actions"]["LINK"]
    }


def install_wheels(system: System, target: Path, *wanted: object) -> None:
    options = ["--quiet", "--link-mode", "copy", "--python-version", PYTHON, "--python-platform", system.wheels]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    run(TOOLS / "uv", "pip", "install", *options, "--target", target, *wanted, env=environment)


def assemble(system: System, wheel: Path, runtime: Path, also: Iterable[Path] = ()) -> str:
    """It returns the licences of all that it put there, and of the packages in `also`."""
    everything = conda_packages(system, f"python={PYTHON}")
    packages = [folder for name, folder in everything.items() if not _UNUSED_PACKAGES.fullmatch(name)]
    for package in packages:
        shutil.copytree(package, runtime, symlinks=True, dirs_exist_ok=True, ignore=_without_info(package))
    for library in runtime.glob("Library/bin/*.dll"):
        shutil.copy(library, runtime)
    site = runtime / system.library / "site-packages"
    install_wheels(system, site, f"nnsim[onnx] @ {wheel.as_uri()}")
    _remove(path for path in runtime.rglob("*") if _UNUSED_FILES.fullmatch(path.relative_to(runtime).as_posix()))
    qt = site / "PySide6"
    _remove(p for p in qt.rglob("*") if p.is_file() and not _USED_OF_QT.fullmatch(p.relative_to(qt).as_posix()))
    run("find", runtime, "-type", "d", "-empty", "-delete")
    return _licences([*packages, *also], site)


def precompile(python: Path, runtime: Path) -> None:
    """Or every start from a read-only folder would be slow. A zip rounds file times, so they are not checked."""
    options = ["-qq", "-f", "-j", 0, "--invalidation-mode", "unchecked-hash", "-s", runtime]
    run(python, "-I", "-B", "-m", "compileall", *options, runtime, env={"PYTHONDONTWRITEBYTECODE": "1"})


def _without_info(package: Path):
    return lambda folder, names: ["info"] if Path(folder) == package else []


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)


def _licences(packages: list[Path], site: Path) -> str:
    def texts(files: Iterable[Path]) -> str:
        readable = (file for file in sorted(files) if file.is_file() and file.suffix.lower() not in (".docx", ".rtf"))
        return "\n\n".join(file.read_text("utf-8", "replace") for file in readable)

    gnu = [Path("/usr/share/common-licenses", name).read_text() for name in ("LGPL-3", "GPL-3")]
    qt, icons = (Path("installers/notices", name).read_text() for name in ("qt.txt", "icon-fonts.txt"))
    parts = {"Qt": "\n".join([qt, *gnu]), "Icon fonts": icons}
    for folder in sorted(site.glob("*.dist-info"), key=lambda each: not each.name.startswith("nnsim")):
        facts = PathDistribution(folder).metadata
        if not facts["Name"].lower().startswith(("pyside6", "shiboken6")):
            found = texts({*folder.glob("licenses/**/*"), *folder.glob("LICEN*"), *folder.glob("COPYING*")})
            parts[f"{facts['Name']} {facts['Version']}"] = found or facts.get("License-Expression") or facts["License"]
    parts |= {package.name: text for package in packages if (text := texts(package.glob("info/licenses/**/*")))}
    return "".join(f"{'=' * 80}\n{name}\n{'=' * 80}\n\n{text}\n\n" for name, text in parts.items())
