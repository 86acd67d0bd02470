"""The web server, the worker and the scheduler as child processes that end with their parent.

Run as a module, this is the child's side: `python -m capacity.supervisor MODULE ARGUMENTS...`.
"""

import os
import runpy
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress

from capacity import home, processes
from capacity.errors import LoadlineError

START_S = 180


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise LoadlineError(
            f"Port {port} cannot be used ({os.strerror(error.errno or 0)}). Pass another --port."
        ) from None


def serve(listener: socket.socket, prepare: Callable[[], None], on_ready: Callable[[], None]) -> None:
    """Runs until Ctrl-C or SIGTERM, and starts again any child that dies. `prepare` runs while the web server loads."""
    stopping = threading.Event()
    commands = [processes.web(f"fd://{listener.fileno()}", processes=1), processes.worker(jobs=3), processes.SCHEDULER]
    children: list[subprocess.Popen[bytes]] = []
    try:
        with home.start_lock():
            children.append(_start(commands[0], listener))
            prepare()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stopping.set())
        if not _wait_until_healthy(listener.getsockname()[1], children[0], stopping):
            return
        on_ready()
        children += [_start(command, listener) for command in commands[1:]]
        while not stopping.wait(2):
            for index, child in enumerate(children):
                if child.poll() is not None:
                    print(f"{' '.join(commands[index][:5])} stopped, and is being started again.", file=sys.stderr)
                    _kill(child)
                    children[index] = _start(commands[index], listener)
    finally:
        for child in children:  # nothing is lost: a job that is cut short runs again at the next start
            _kill(child)


def _start(command: list[str], listener: socket.socket) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "capacity.supervisor", *command],
        stdin=subprocess.PIPE,
        stdout=sys.stderr,
        pass_fds=[listener.fileno()] if command[0] == "gunicorn" else [],
        cwd=processes.DIRECTORY,
        start_new_session=True,
    )


def _kill(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def _wait_until_healthy(port: int, web: subprocess.Popen[bytes], stopping: threading.Event) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + START_S
    while not stopping.wait(0.1):
        if web.poll() is not None or time.monotonic() > deadline:
            raise LoadlineError("The web server did not start. Its messages are above.")
        with suppress(OSError), direct.open(f"http://127.0.0.1:{port}/healthz", timeout=1):
            return True
    return False


def _end_with_parent() -> None:
    os.read(0, 1)  # returns when the parent's end of the pipe closes, however the parent died
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    sys.argv = sys.argv[1:]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
