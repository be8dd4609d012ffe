"""Adds a folder to PATH, or removes it. NSIS's own strings would cut a long PATH short."""

import sys
import winreg

verb, scope, folder = sys.argv[1:]
place = {
    "user": (winreg.HKEY_CURRENT_USER, "Environment"),
    "machine": (winreg.HKEY_LOCAL_MACHINE, r"SYSTEM\CurrentControlSet\Control\Session Manager\Environment"),
}[scope]
with winreg.CreateKey(*place) as key:
    try:
        path, kind = winreg.QueryValueEx(key, "Path")
    except FileNotFoundError:
        path, kind = "", winreg.REG_EXPAND_SZ
    others = [each for each in path.split(";") if each and each.lower() != folder.lower()]
    winreg.SetValueEx(key, "Path", 0, kind, ";".join(others + [folder] * (verb == "add")))
