"""Start the system's Chromium, Chrome or Edge, which prints the PDF and runs the browser tests."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Browser, Error, sync_playwright


class NoChromium(SystemExit):
    """Ends a command with its message, unless the command has more to do."""


@contextmanager
def chromium() -> Iterator[Browser]:
    names = ["chromium-headless-shell", "chromium", "chromium-browser"]  # the quickest first
    on_path = filter(None, map(shutil.which, names))
    choices: list[dict[str, Any]] = [{"executable_path": file} for file in on_path]
    choices += [{"channel": "chrome"}, {"channel": "msedge"}]  # Playwright knows their places
    if setting := os.getenv("URBF_CHROMIUM"):
        choices = [{"executable_path": shutil.which(setting) or setting}]
    quiet, failures = ["--disable-background-networking", "--disable-component-update"], []
    with sync_playwright() as playwright:
        for choice in choices:
            try:
                browser = playwright.chromium.launch(args=quiet, **choice)
            except Error as error:
                failures.append(error.message.splitlines()[0])
            else:
                yield browser
                return
    raise NoChromium(
        "Chromium did not start. Install it (on Debian: apt-get install chromium), or set "
        f"URBF_CHROMIUM to the path of Chromium or Chrome.\n{failures[0]}"
    )
