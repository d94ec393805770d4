"""Settings that the unit tests, the doctests and the notebooks' kernels all share."""

import os

os.environ["TQDM_DISABLE"] = "1"
os.environ["OMP_NUM_THREADS"] = "1"  # the networks are too small to gain from more
os.environ["PYTHONWARNINGS"] = "ignore:the sweep's models"  # as in tools/runs.py
