"""Not an extension: the older spelling of `python -m urbf_tutorial trial`, which it runs."""

import sys

from urbf_tutorial.__main__ import main

if __name__ == "__main__":
    main(["trial", *sys.argv[1:]])
