"""The earlier spelling of ``python -m tools.course``, which keeps working."""

import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[2])
    runpy.run_module("tools.course", run_name="__main__")
