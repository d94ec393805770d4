"""The course kit and the maintainers' commands. Run one as ``python -m tools.NAME``."""
