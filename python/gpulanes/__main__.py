"""`python -m gpulanes`, which is the program itself for those who do not have it on PATH."""

import os
import signal
import subprocess
import sys

from . import Error, program_path


def main() -> None:
    try:
        program = program_path()
    except Error as error:
        sys.exit(f"error: {error}")

    command = [str(program), *sys.argv[1:]]

    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl+C reaches the program too, which decides what it means.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    else:
        # Python ignores these, and a recorded command would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        os.execv(program, command)


if __name__ == "__main__":
    main()
