"""Find the system's Chromium, which prints the PDF and runs the browser tests."""

import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Browser, Playwright

MISSING = (
    "Chromium was not found. Install it (on Debian: apt-get install chromium), "
    "or set URBF_CHROMIUM to the path of Chromium or Chrome."
)


def usual_places() -> list[Path]:
    """Where the installers for macOS and Windows put it, for all users or one: not on the PATH."""
    if sys.platform == "darwin":
        return [
            folder / f"{name}.app/Contents/MacOS/{name}"
            for name in ["Chromium", "Google Chrome"]
            for folder in [Path("/Applications"), Path.home() / "Applications"]
        ]
    if sys.platform == "win32":
        return [
            Path(folder, name, "Application/chrome.exe")
            for name in ["Chromium", "Google/Chrome"]
            for folder in map(os.getenv, ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"])
            if folder
        ]
    return []


def find_chromium() -> str | None:
    if setting := os.getenv("URBF_CHROMIUM"):
        return shutil.which(setting)
    on_path = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    installed = (str(place) for place in usual_places() if place.is_file())
    return next(filter(None, on_path), None) or next(installed, None)


def launch(playwright: Playwright) -> Browser:
    quiet = ["--disable-background-networking", "--disable-component-update"]
    return playwright.chromium.launch(executable_path=find_chromium(), args=quiet)
