import signal
import time

from executor import PATIENCE, Case


class Failures(Case):
    source = """
        import json
        @leaf
        def Plain(code: str):
            exec(code)
        @leaf
        async def Async(code: str):
            async def inner(): exec(code)
            await asyncio.create_task(inner())
    """

    def test_a_meant_failure_has_no_trace(self):
        for leaf in ("Plain", "Async"):
            self.assertEqual(self.child.call(leaf, code="raise Failure('no charger')"), {"error": "no charger"})
            self.assertEqual(self.child.call(leaf, code="raise Failure"), {"error": f"{leaf} failed"})

    def test_any_other_names_the_users_line(self):
        for leaf, line in (("Plain", 5), ("Async", 8)):
            for code, error in [
                ("json.loads('')", "JSONDecodeError: Expecting"),
                ("sys.exit(2)", "SystemExit: 2"),
                ("input()", "EOFError"),
                ("raise Halted", "Halted"),
            ]:
                end = self.child.call(leaf, code=code)
                self.assertIn(f"my_leaves.py:{line}: {error}", end["error"])
                self.assertIn("exec(code)", end["trace"])
                self.assertNotIn("bt_leaves>", end["trace"])

    def test_output_goes_to_the_log(self):
        self.assertEqual(self.child.call("Plain", code="print('one \\udc80'); os.write(1, b'two')"), {})
        self.assertIn("one \\udc80\ntwo", self.child.log())

    def test_programs_get_no_descriptors(self):
        code = "assert not any(map(os.get_inheritable, (3, 4, 5)))\n"
        code += "if os.fork() == 0: os.write(4, b'junk'); os._exit(0)\nos.wait()"
        self.assertEqual(self.child.call("Plain", code=code), {})

    def test_strays_are_ignored(self):
        for kind in ("halt", "locate", "interrupt", "reply", "feedback", "novel"):
            self.child.send(kind, run=999, request=999)
        self.assertIn("has no leaf Nothing", self.child.call("Nothing")["error"])

    def test_stacks(self):
        child = self.load(self.source)
        self.assertEqual(child.call("Plain", code="import signal; signal.raise_signal(signal.SIGUSR1)"), {})
        self.assertIn('my_leaves.py", line 5', (child.folder / "stacks").read_text())
        child.start("Async", code="import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); os.abort()")
        self.assertEqual(child.process.wait(PATIENCE), -signal.SIGABRT)
        self.assertIn('my_leaves.py", line 8', (child.folder / "stacks").read_text())


class Servers(Case):
    source = """
        SPIN = Action("spin", "nav2_msgs/action/Spin")
        @leaf
        def Plain(ask=Service("ask", "a/srv/B"), spin=SPIN):
            seen = []
            try: return [spin({"a": 1}, b=2, on_feedback=seen.append).done, seen]
            except ServerFailure as failure: raise Failure(f"{failure} {failure.result.code}")
        @leaf
        async def Async(ask=Service("ask", "a/srv/B"), spin=SPIN):
            seen = []
            try: return [(await spin({"a": 1}, b=2, on_feedback=seen.append)).done, seen]
            except ServerFailure as failure: raise Failure(f"{failure} {failure.result.code}")
        @leaf
        async def Impatient(spin=SPIN):
            goal = asyncio.create_task(spin())
            await asyncio.sleep(0)
            goal.cancel()
            await asyncio.wait([goal])
        @leaf
        async def Forgets(spin=SPIN):
            spin()
        @leaf
        def Unbound(): SPIN()
        @leaf
        def Again(spin=SPIN):
            try: spin()
            finally: spin()
    """

    def request(self, leaf):
        run = self.child.start(leaf)
        return run, self.child.expect("request")

    def test_feedback_and_result(self):
        for leaf in ("Plain", "Async"):
            run, request = self.request(leaf)
            self.assertEqual(
                [request[k] for k in ("run", "server", "message", "feedback")], [run, 1, {"a": 1, "b": 2}, True]
            )
            self.child.send("feedback", request=request["request"], message={"n": 1})
            self.child.send("reply", request=request["request"], message={"done": 5})
            self.assertEqual(self.child.end(run), {"outputs": {"result": [5, [{"n": 1}]]}})

    def test_failure(self):
        for leaf in ("Plain", "Async"):
            run, request = self.request(leaf)
            self.child.send("reply", request=request["request"], message={"code": 7}, error="aborted")
            self.assertEqual(self.child.end(run), {"error": "aborted 7"})

    def test_a_halt_ends_the_wait_and_sends_nothing_more(self):
        for leaf in ("Plain", "Async", "Again"):
            run, _ = self.request(leaf)
            self.child.send("halt", run=run)
            self.assertEqual(self.child.end(run), {})

    def test_cancelling_withdraws(self):
        run, request = self.request("Impatient")
        self.assertEqual(self.child.receive(), {"type": "withdraw", "run": run, "request": request["request"]})
        self.assertEqual(self.child.end(run), {})

    def test_mistakes(self):
        self.assertIn("my_leaves.py:21: this call was never awaited", self.child.call("Forgets")["error"])
        self.assertIn("make it the default of a parameter", self.child.call("Unbound")["error"])


class Halts(Case):
    source = """
        import atexit, gc
        ASK, notes = Service("ask", "a/srv/B"), []
        async def linger(name):
            try: await asyncio.sleep(1000)
            finally:
                for _ in range(5): await asyncio.sleep(0)
                notes.append(name); print("cleaned", name)
        @leaf
        async def Nested(ask=ASK):
            await asyncio.gather(asyncio.wait_for(linger("nested"), 1000), ask())
        @leaf
        async def Leaves():
            asyncio.create_task(linger("left")); await asyncio.sleep(0)
        @leaf
        async def Notes():
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)
            return [notes.pop() for _ in list(notes)]
        @leaf
        def Polls():
            while not halted(): time.sleep(0.001)
        @leaf
        def Spins():
            while True: print("plain spins"); sum(range(10000))
        @leaf
        async def Blocks():
            print("async blocks"); time.sleep(1000)
        @leaf
        async def Stubborn(ask=ASK):
            try: await ask()
            finally: print("stubborn waits"); await asyncio.sleep(1000)
        @leaf
        async def Census():
            gc.collect()
            return [len(asyncio.all_tasks()), threading.active_count(), len(gc.get_objects())]
        @leaf
        async def Clings():
            atexit.register(print, "at exit")
            threading.Thread(target=time.sleep, args=[1000], daemon=False).start()
    """

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)

    def test_finally_may_await(self):
        run = self.child.start("Nested")
        self.child.expect("request")
        self.child.send("ping")  # wait_for may start its task a step later.
        self.child.expect("pong")
        self.child.send("halt", run=run)
        self.assertEqual(self.child.end(run), {})
        self.assertEqual(self.child.result("Notes"), ["nested"])

    def test_tasks_end_with_their_run(self):
        self.assertEqual(self.child.call("Leaves"), {})
        self.assertEqual(self.child.result("Notes"), ["left"])

    def test_interrupts(self):
        for leaf, sign, line in [
            ("Spins", "plain spins", 24),
            ("Blocks", "async blocks", 27),
            ("Stubborn", "waits", 31),
        ]:
            run = self.child.start(leaf)
            if leaf == "Stubborn":
                self.child.expect("request")
                self.child.send("halt", run=run)
            self.wait_for(lambda sign=sign: sign in self.child.log())
            self.child.send("halt", run=run)
            self.child.send("locate", run=run)
            self.assertEqual(self.child.expect("overdue")["where"], f"my_leaves.py:{line}")
            self.child.send("interrupt", run=run)
            self.assertEqual(self.child.end(run), {})

    def test_halts_leave_nothing_behind(self):
        child = self.load(self.source)

        def halt_many(rounds):
            for _ in range(rounds):
                runs = {child.start(leaf) for leaf in ("Nested", "Polls") * 10}
                for run in runs:
                    child.send("halt", run=run)
                    child.send("interrupt", run=run)
                while runs:
                    message = child.receive()
                    self.assertNotIn("error", message)
                    if message["type"] == "end":
                        runs.remove(message["run"])
            child.call("Notes")
            self.wait_for(lambda: child.result("Census")[1] <= 7)
            return child.result("Census")

        before, after = halt_many(2), halt_many(50)
        self.assertEqual(after[0], 1)
        self.assertLess(after[2] - before[2], 1000)  # Fewer than one object for each run.

    def test_the_end_of_the_input(self):
        child = self.load(self.source)
        child.call("Clings")
        child.start("Leaves")
        child.expect("end")
        child.start("Stubborn")
        child.expect("request")
        self.assertEqual(child.hang_up(), 0)
        self.assertRegex(child.log(), "(?s)stubborn waits.*at exit")
