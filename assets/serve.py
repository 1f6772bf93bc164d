"""Dagster's web server and daemon, as one group of processes that ends together."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rubric_pipeline.config.project import PROJECT_VARIABLE, Project
from rubric_pipeline.durable import locked
from rubric_pipeline.errors import refusal

from .instance import home_of, open_instance

HOST = "127.0.0.1"
_WORKSPACE = Path(__file__).with_name("workspace.yaml")
_STOPPING_SECONDS = 20


def serve(project: Project, port: int, on_ready: Callable[[str], None]) -> None:
    """Returns after Ctrl-C, SIGTERM or the loss of the terminal. `on_ready` is given the UI's address."""
    home, address = home_of(project), f"http://{HOST}:{port}"

    def refuse_second() -> None:
        # Two daemons on one instance would each fire the schedule.
        raise refusal(home, "`rubric-pipeline ui` is already running here.", "Use that one, or end it first.")

    with locked(home / ".ui.lock", refuse_second):
        if _answers(port):
            raise refusal(address, "another program is using this port.", "Choose another with --port.")
        open_instance(project).dispose()
        signals: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # nohup ignores SIGHUP on purpose.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda received, _: signals.append(received))
        dagster, is_ready = _start(project, home, port), False
        try:
            while not signals:
                if dagster.poll() is not None:
                    raise refusal(address, "Dagster has stopped.", "Its last lines, above, say why.")
                if not is_ready and (is_ready := _answers(port)):
                    on_ready(address)
                time.sleep(0.2)
        finally:
            _end(dagster)


def _start(project: Project, home: Path, port: int) -> "subprocess.Popen[bytes]":
    options = ["--workspace", str(_WORKSPACE), "--host", HOST, "--port", str(port), "--log-level", "warning"]
    return subprocess.Popen(
        [sys.executable, "-W", "ignore", "-m", "dagster", "dev", *options],
        env=os.environ | {"DAGSTER_HOME": str(home), PROJECT_VARIABLE: str(project.root)},
        # Python imports from the working folder, and the project's may hold modules of any name.
        cwd=home,
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        start_new_session=True,
    )


def _end(dagster: "subprocess.Popen[bytes]") -> None:
    """Interrupts the whole group, so that runs in progress report their end, and then kills whatever is left."""
    with suppress(ProcessLookupError):
        os.killpg(dagster.pid, signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            dagster.wait(_STOPPING_SECONDS)
        os.killpg(dagster.pid, signal.SIGKILL)
    dagster.wait()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
