from executor import EPOCH, Case

SECOND = 10**9


class Virtual(Case):
    def play(self, source):
        self.child = self.load(source, virtual=True)
        self.assertEqual(self.child.errors, [])

    def settle(self):
        """Returns what the child says before it is idle."""
        said = []
        while (message := self.child.receive())["type"] != "idle":
            said.append(message)
        self.assertEqual(message["now"], self.child.now)
        self.wake, self.stuck = message.get("wake"), message.get("stuck", [])
        if self.wake:
            self.assertGreater(self.wake, self.child.now)
        return said

    def start(self, leaf, **inputs):
        self.child.start(leaf, **inputs)
        return self.settle()

    def tell(self, kind, **fields):
        self.child.send(kind, **fields)
        return self.settle()

    def finish(self):
        """Returns the time and the result of each run that ends, until nothing is left to do."""
        ends = []
        while self.wake:
            self.child.now = self.wake
            ends += [((self.child.now - EPOCH) / SECOND, end.get("outputs", end)) for end in self.tell("time")]
        return [(at, outputs.get("result", outputs)) for at, outputs in ends]

    def test_sleeps_and_clocks(self):
        self.play("""
            import random
            from time import sleep, monotonic
            assert time.time() > 0  # The import has real time.
            @leaf
            def Plain(name: str, seconds: float):
                sleep(seconds)
                try: threading.Event().wait(0.001); __import__("queue").Queue().get(timeout=0.001)
                except Exception: return [name, monotonic(), time.time_ns()]
            @leaf
            async def Async():
                for _ in range(30): await asyncio.sleep(0.1)
                time.sleep(1)
                try: await asyncio.wait_for(asyncio.Event().wait(), 200 * 86400)
                except asyncio.TimeoutError: return random.random()
        """)
        for leaf, inputs in [
            ("Async", {}),
            *(("Plain", {"name": n, "seconds": s}) for n, s in zip("abc", (5, 2, 5), strict=True)),
        ]:
            self.assertEqual(self.start(leaf, **inputs), [])
        plain = [(at, [name, at, EPOCH + at * SECOND]) for name, at in (("b", 2), ("a", 5), ("c", 5))]
        self.assertEqual(self.finish(), [*plain, (4 + 200 * 86400, 0.8444218515250481)])

    def test_servers_and_halts(self):
        self.play("""
            SPIN = Action("spin", "a/action/B")
            @leaf
            def Plain(spin=SPIN): return spin(on_feedback=lambda _: time.sleep(1)).n
            @leaf
            async def Async(spin=SPIN): await asyncio.wait_for(spin(), 3)
            @leaf
            async def Dozes(): time.sleep(100)
            @leaf
            def Naps():
                while True: time.sleep(1)
        """)
        [request] = self.start("Plain")
        self.assertEqual(self.tell("feedback", request=request["request"]), [])
        self.assertEqual(self.tell("reply", request=request["request"], message={"n": 4}), [])
        self.assertEqual(self.finish(), [(1, 4)])

        self.start("Async")
        self.assertEqual(self.wake, EPOCH + 4 * SECOND)
        self.child.now = self.wake
        self.assertEqual([message["type"] for message in self.tell("time")], ["withdraw", "end"])

        for leaf in ("Plain", "Async"):
            [request] = self.start(leaf)
            self.assertEqual(self.tell("halt", run=request["run"]), [{"type": "end", "run": request["run"]}])
            self.assertIsNone(self.wake)

        self.start("Dozes")
        self.assertEqual(self.tell("halt", run=5), [])
        self.assertEqual([m["where"] for m in self.tell("locate", run=5)], ["my_leaves.py:8"])
        self.assertEqual(self.tell("interrupt", run=5), [{"type": "end", "run": 5}])
        self.start("Naps")
        self.assertEqual([m["where"] for m in self.tell("locate", run=6)], ["my_leaves.py:11"])
        self.assertEqual(self.tell("interrupt", run=6), [])
        self.assertEqual(self.finish(), [(5, {"type": "end", "run": 6})])
        self.start("Async")
        self.assertEqual(self.child.hang_up(), 0)

    def test_time_waits_for_real_io(self):
        self.play("""
            import socket
            async def work():
                if os.fork() == 0: time.sleep(0.001); os._exit(0)
                os.wait()
                await asyncio.to_thread(time.sleep, 0.02)
                await asyncio.wait_for(asyncio.get_running_loop().run_in_executor(None, time.sleep, 0.02), 1)
                await (await asyncio.create_subprocess_exec("sleep", "0.02")).wait()
                ours, theirs = socket.socketpair()
                threading.Timer(0.02, theirs.send, [b"hello\\n"]).start()
                reader, writer = await asyncio.open_connection(sock=ours)
                return await reader.readline(), writer, theirs
            @leaf
            async def Fetch():
                line, *still_open = await asyncio.wait_for(work(), 0.001)
                await asyncio.sleep(7)
                return line.decode()
        """)
        self.assertEqual((self.start("Fetch"), self.stuck), ([], []))
        self.assertEqual(self.finish(), [(7, "hello\n")])

    def test_stuck_runs(self):
        self.play("""
            from pathlib import Path
            from bt_leaves.virtual import VirtualRunner
            # The test is impatient only when it expects a run to be stuck.
            VirtualRunner._patience = property(lambda _: float(Path(__file__).with_name("patience").read_text()))
            @leaf
            def Spins():
                while not halted(): time.perf_counter()
            @leaf
            async def Blocks():
                while not halted(): time.perf_counter()
            @leaf
            async def Yields():
                while True: await asyncio.sleep(0)
            @leaf
            async def Reads():
                await asyncio.StreamReader().read()
            @leaf
            def Quick(): return 1
        """)
        for leaf in ("Spins", "Blocks", "Yields", "Reads"):
            with self.subTest(leaf):
                (self.child.folder / "patience").write_text("0.2")
                run = self.child.start(leaf)
                self.assertEqual((self.settle(), self.stuck), ([], [run]))
                (self.child.folder / "patience").write_text("20")
                self.assertEqual([m["type"] for m in self.start("Quick")], ["end"])
                self.assertEqual((self.tell("halt", run=run), self.stuck), ([{"type": "end", "run": run}], []))
