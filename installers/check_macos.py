"""What can be told of a macOS bundle without a Mac: its structure, its architectures and its signatures."""

import hashlib
import os
import plistlib
import struct
from pathlib import Path

from macholib import mach_o
from macholib.MachO import MachO

_ARM64 = 0x0100000C
_MAGIC = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def check_bundle(contents: Path) -> None:
    facts = plistlib.loads((contents / "Info.plist").read_bytes())
    assert os.access(contents / "MacOS" / facts["CFBundleExecutable"], os.X_OK)
    assert (contents / "Resources" / facts["CFBundleIconFile"]).is_file()
    oldest = tuple(map(int, facts["LSMinimumSystemVersion"].split(".")))
    binaries = []
    for path in contents.rglob("*"):
        assert path.exists() and path.resolve().is_relative_to(contents.resolve()), f"{path} leads out of the bundle."
        if path.is_file() and not path.is_symlink() and path.read_bytes().startswith(_MAGIC):
            binaries.append(path)
    for path in binaries:
        slices = [
            each for each in MachO(str(path), allow_unknown_load_commands=True).headers if each.header.cputype == _ARM64
        ]
        assert slices, f"{path} has no code for Apple silicon."
        code = path.read_bytes()[slices[0].offset :][: slices[0].size]
        commands = [(load.cmd, command, data) for load, command, data in slices[0].commands]
        signatures = [command.dataoff for kind, command, _ in commands if kind == mach_o.LC_CODE_SIGNATURE]
        assert signatures and _is_intact(code, signatures[0]), f"{path} is unsigned, or has changed since."
        for version in (command.minos for kind, command, _ in commands if kind == mach_o.LC_BUILD_VERSION):
            if (version >> 16, version >> 8 & 255) > oldest:
                # Qt for Python's own libraries name the system that built them. Their makers publish them for 14.
                assert "abi3" in path.name and path.parent.name in ("PySide6", "shiboken6"), f"{path} is too new."
        named = [
            (kind, data.rstrip(b"\0").decode())
            for kind, _, data in commands
            if kind in (mach_o.LC_RPATH, mach_o.LC_LOAD_DYLIB)
        ]
        folders = [text for kind, text in named if kind == mach_o.LC_RPATH] + [str(contents / "lib")]  # Python's own
        for library in (text for kind, text in named if kind == mach_o.LC_LOAD_DYLIB):
            places = (library.replace("@rpath", folder).replace("@loader_path", str(path.parent)) for folder in folders)
            found = (Path(place).resolve() in binaries for place in places)
            assert library.startswith(("/usr/lib/", "/System/")) or any(found), f"{path} lacks {library}."
    print(f"macOS: {len(binaries)} binaries are for arm64, match their signatures and find their libraries.")


def _is_intact(code: bytes, signature: int) -> bool:
    """Whether each page has the hash that the signature's code directory lists for it."""
    directory = signature + struct.unpack_from(">I", code, signature + 16)[0]
    hashes, _, _, pages, end, size, kind, _, page_bits = struct.unpack_from(">5I4B", code, directory + 16)
    digest, page = {1: hashlib.sha1, 2: hashlib.sha256}[kind], 1 << page_bits
    actual = b"".join(digest(code[start : min(start + page, end)]).digest() for start in range(0, end, page))
    return actual == code[directory + hashes :][: pages * size]
