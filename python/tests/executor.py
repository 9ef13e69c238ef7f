"""Plays the executor to a real child."""

import base64
import fcntl
import json
import os
import queue
import subprocess
import sys
import tempfile
import textwrap
import threading
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PATIENCE = 30  # Only a failing test waits this long.
EPOCH = 1_700_000_000_123_456_789
HEADER = "import asyncio, os, sys, threading, time; from typing import *; from bt_leaves import *"


class Child:
    """The source is dedented, and follows HEADER; so its first line after the opening quotes is line 2."""

    def __init__(self, source, name="my_leaves.py", neighbours=None, virtual=False, version=1):
        self._folder = tempfile.TemporaryDirectory()
        self.folder = Path(self._folder.name)
        self.file = str(self.folder / name)
        for neighbour, text in (neighbours or {}).items():
            (self.folder / neighbour).parent.mkdir(exist_ok=True)
            (self.folder / neighbour).write_text(text)
        if isinstance(source, str):
            source = (HEADER + textwrap.dedent(source)).encode()
        self.now = EPOCH if virtual else None
        self._runs = 0

        (their_input, self._input), (output, their_output) = os.pipe(), os.pipe()
        stacks = os.open(self.folder / "stacks", os.O_CREAT | os.O_WRONLY)
        theirs = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 10) for fd in (their_input, their_output, stacks)]
        bootstrap = (ROOT / "bootstrap.py").read_bytes()
        code = f"import os, sys\nfor i, fd in enumerate({theirs}): os.dup2(fd, 3 + i); os.close(fd)\n"
        code += f"exec(sys.stdin.buffer.read({len(bootstrap)}))"
        with open(self.folder / "log", "w") as log:
            command = [sys.executable, "-B", "-u", "-c", code]
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, pass_fds=theirs)
        for fd in (their_input, their_output, stacks, *theirs):
            os.close(fd)
        with self.process.stdin as stdin:
            stdin.write(bootstrap)
            for file in (ROOT / "bt_leaves").glob("*.py"):
                stdin.write(b"%s\0%s\0" % (file.name.encode(), file.read_bytes()))
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(output,), daemon=True).start()

        self.send("load", version=version, file=self.file, source=base64.b64encode(source).decode(), virtual=virtual)
        answer = self.expect("leaves")
        self.leaves = {leaf["name"]: leaf for leaf in answer["leaves"]}
        self.errors = [f"{os.path.basename(e['file'])}:{e.get('line', 0)}: {e['message']}" for e in answer["errors"]]

    def _read(self, output):
        with open(output, "rb") as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b'{"type": "eof"}')

    def send(self, type, **fields):
        if self.now is not None:
            fields["now"] = self.now
        os.write(self._input, json.dumps({"type": type, **fields}).encode() + b"\n")

    def receive(self):
        return json.loads(self._lines.get(timeout=PATIENCE))

    def expect(self, type):
        message = self.receive()
        assert message["type"] == type, f"expected {type}, got {message}\n{self.log()}"
        return message

    def start(self, leaf, /, **inputs):
        self._runs += 1
        self.send("start", run=self._runs, leaf=leaf, inputs=inputs)
        return self._runs

    def end(self, run):
        """Returns the next message, which must end this run, without its type and run."""
        message = self.expect("end")
        assert message.pop("run") == run
        del message["type"]
        return message

    def call(self, leaf, /, **inputs):
        return self.end(self.start(leaf, **inputs))

    def result(self, leaf, /, **inputs):
        end = self.call(leaf, **inputs)
        assert "outputs" in end, end
        return end["outputs"]["result"]

    def log(self):
        return (self.folder / "log").read_text()

    def hang_up(self):
        os.close(self._input)
        self._input = None
        return self.process.wait(PATIENCE)

    def close(self):
        self.process.kill()
        self.process.wait()
        if self._input is not None:
            os.close(self._input)
        self._folder.cleanup()


class Case(unittest.TestCase):
    """The tests of a class share the child that runs its `source`, since starting one is most of their time."""

    maxDiff = None
    source = None

    @classmethod
    def setUpClass(cls):
        if cls.source:
            cls.child = Child(cls.source)
            cls.addClassCleanup(cls.child.close)

    def load(self, source, **options):
        child = Child(source, **options)
        self.addCleanup(child.close)
        return child
