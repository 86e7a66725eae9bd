"""The command line: arguments in, the public interface called, errors to exit codes."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from statreg._cli.arguments import parse
from statreg._cli.commands import run
from statreg._cli.messages import say
from statreg._errors import StatregError, StatregWarning


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    # A stream that the caller closed is None. Files are still saved, and the status still tells.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            return _run_with_warnings(sys.argv[1:] if argv is None else argv)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more on exit, and would complain about the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except (StatregError, OSError, ModuleNotFoundError) as error:
        say("error", error)
        return 2
    except MemoryError:
        say("error", "There is not enough memory. fit, glm and tree take a folder of files.")
        return 2
    except Exception as error:
        say("internal error", f"{type(error).__name__}: {error}")
        return 3  # 1 says that a cross-check differs


def _run_with_warnings(argv: Sequence[str]) -> int:
    said: set[str] = set()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        # Dask reads each file once in every pass.
        if str(message) not in said:
            said.add(str(message))
            say("warning", message)

    with warnings.catch_warnings():
        warnings.simplefilter("always", StatregWarning)
        warnings.showwarning = show
        return run(parse(argv))
