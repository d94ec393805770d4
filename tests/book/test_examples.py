"""The Python examples that are printed in Markdown pages, which nbval does not see."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("page", "output"),
    [
        ("README.md", r"validation MSE: 0\.0\d\d"),
        pytest.param(
            "book/rerunning.md",
            r"(?s)bent,inputs=5,detail=1 +urbf.*turned,inputs=5,detail=1 +urbf",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_example_runs_from_any_folder(page, output, tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert re.search(output, printed)
