"""Runs in the tests' own processes, as the package `g6_observer`, on Python 3.9 or later.

It imports nothing of G6. As each of the project's modules is imported, `instrumenting` adds calls of the
functions in `probes`. The files on disk stay as they are.
"""

if __name__ == "g6_observer":
    from .installing import install

    install()
