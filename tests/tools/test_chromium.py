from pathlib import Path
from types import SimpleNamespace

import pytest

from tools import chromium


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A computer with no browser, and a function that installs one."""
    for name in ["PATH", "PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"]:
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")
    monkeypatch.delenv("URBF_CHROMIUM", raising=False)
    places = chromium.usual_places
    monkeypatch.setattr(  # hide the real /Applications
        chromium,
        "usual_places",
        lambda: [
            p if p.is_relative_to(tmp_path) else tmp_path / p.as_posix()[1:] for p in places()
        ],
    )

    def install(system, place):
        monkeypatch.setattr(chromium, "sys", SimpleNamespace(platform=system))
        (tmp_path / place).parent.mkdir(parents=True)
        (tmp_path / place).touch(0o755)
        return str(tmp_path / place)

    return install


@pytest.mark.parametrize(
    ("system", "place"),
    [
        ("darwin", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("darwin", "Applications/Chromium.app/Contents/MacOS/Chromium"),
        ("darwin", "home/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("win32", "PROGRAMFILES/Google/Chrome/Application/chrome.exe"),
        ("win32", "PROGRAMFILES(X86)/Google/Chrome/Application/chrome.exe"),
        ("win32", "LOCALAPPDATA/Google/Chrome/Application/chrome.exe"),
        ("win32", "LOCALAPPDATA/Chromium/Application/chrome.exe"),
    ],
)
def test_it_is_found_where_its_installer_puts_it(install, system, place):
    assert chromium.find_chromium() is None
    browser = install(system, place)
    assert chromium.find_chromium() == browser


def test_windows_may_lack_a_folder(install, monkeypatch):
    monkeypatch.delenv("PROGRAMFILES(X86)")
    browser = install("win32", "LOCALAPPDATA/Google/Chrome/Application/chrome.exe")
    assert chromium.find_chromium() == browser


def test_the_setting_overrides_the_search_even_when_it_is_wrong(install, monkeypatch):
    install("win32", "PROGRAMFILES/Google/Chrome/Application/chrome.exe")
    chosen = install("win32", "elsewhere/chrome.exe")
    monkeypatch.setenv("URBF_CHROMIUM", chosen)
    assert chromium.find_chromium() == chosen
    monkeypatch.setenv("URBF_CHROMIUM", "no-such-browser")
    assert chromium.find_chromium() is None
