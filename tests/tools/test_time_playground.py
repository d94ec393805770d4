import re

import pytest

from tools import chromium, time_playground


@pytest.mark.slow
@pytest.mark.skipif(not chromium.find_chromium(), reason=chromium.MISSING)
def test_the_report_has_every_method(capsys):
    time_playground.main(epochs=2, rounds=1)
    timed = re.findall(r"\| (\S+) \| \d+ \| \d+ \| [\d.]+×", capsys.readouterr().out)
    assert timed == ["MLP", "U-RBF", "Fourier", "M-RBF"]
