"""Reports each test of unittest's runner, whatever its verbosity. Django and most `runtests.py` use that runner."""
import json
import os
import re
import sys
import traceback

runner = load("countersign_runner")  # noqa: F821


def describe(test):
    test = getattr(test, "test_case", test)
    if type(test).__module__ == "unittest.loader":
        # It stands for a module that could not be imported, or that skipped itself.
        name = test._testMethodName
        paths = [os.path.join(folder, *name.split(".")) + ".py" for folder in sys.path]
        return {"titles": [name], "group": True, "source": next(filter(os.path.isfile, paths), None)}
    fixture = re.match(r"(\w+) \(([\w.]+)\)$", test.id())
    titles = fixture.group(2).split(".") + [fixture.group(1)] if fixture else test.id().split(".")
    modules = [sys.modules.get(".".join(titles[:end])) for end in range(len(titles), 0, -1)]
    return {"titles": titles, "source": next(filter(None, (getattr(one, "__file__", None) for one in modules)), None)}


def is_selected(test):
    own = describe(test)
    path = os.path.realpath(own["source"] or os.sep)
    for file, titles in runner.SELECTED:
        owner = titles[:-1] if titles and re.match(r"(setUp|tearDown)(Class|Module)$", titles[-1]) else titles
        if path == file and (len(titles) < 2 or own.get("group") or own["titles"][: len(owner)] == owner):
            return True
    return False


def prune(suite):
    """Whether anything is left of it. Django's parallel suite keeps its tests in `subsuites`."""
    parts = getattr(suite, "subsuites", getattr(suite, "_tests", None))
    if parts is None:
        return not hasattr(suite, "id") or is_selected(suite)
    parts[:] = [part for part in parts if prune(part)]
    return bool(parts)


def listen(result, write):
    running = {}

    def explain(error, test):
        try:
            return result._exc_info_to_string(error, test)
        except Exception:
            return "".join(traceback.format_exception_only(error[0], error[1]))

    def record(test, outcome, message=""):
        entry = running.get(id(test)) or describe(test)
        if entry.get("outcome") != "failed":
            entry.update(outcome=outcome, message=message, cannotLoad=outcome == "failed" and "group" in entry)
        # The failure of a class's or a module's set-up belongs to no running test.
        if id(test) not in running:
            write(entry)

    def record_part(test, part, error):
        record(test, *(("failed", explain(error, test)) if error else ("passed",)))
        if error and id(test) in running:
            cause = traceback.format_exception_only(error[0], error[1])[0].splitlines()[0]
            running[id(test)].setdefault("parts", []).append(f"{part._subDescription()[:60]} {cause[:80]}")

    def finish(test):
        entry = {"outcome": "skipped", **running.pop(id(test))}
        parts = entry.pop("parts", [])
        # They lead, so that one more failing part shows in a message that is cut.
        if parts:
            entry["message"] = "\n".join([f"Failing subtests: {len(parts)}", *parts, entry["message"]])
        write(entry)

    listeners = {
        "startTest": lambda test: running.update({id(test): describe(test)}),
        "stopTest": lambda test: id(test) in running and finish(test),
        "addSuccess": lambda test: record(test, "passed"),
        "addError": lambda test, error: record(test, "failed", explain(error, test)),
        "addFailure": lambda test, error: record(test, "failed", explain(error, test)),
        "addSubTest": record_part,
        "addSkip": lambda test, reason: hasattr(test, "test_case") or record(test, "skipped", str(reason)),
        "addExpectedFailure": lambda test, _: record(test, "skipped", "expected failure"),
        "addUnexpectedSuccess": lambda test: record(test, "failed", "unexpected success"),
    }

    def wrap(original, listener):
        def method(*args, **options):
            listener(*args, *options.values())
            return original(*args, **options)

        return method

    for name, listener in listeners.items():
        if hasattr(result, name):
            setattr(result, name, wrap(getattr(result, name), listener))
    return result


def install(module):
    run = module.TextTestRunner.run
    busy = []

    def reporting_run(self, suite):
        # A runner that starts inside another is being tested.
        if busy or "PYTEST_CURRENT_TEST" in os.environ:
            return run(self, suite)
        runner.claim()
        if runner.SELECTED:
            prune(suite)
        dumps, make_result = json.dumps, self._makeResult
        with runner.open_report("unittest") as report:

            def write(entry):
                report.write(dumps({key: value for key, value in entry.items() if value is not None}).encode() + b"\n")

            self.failfast = False
            self._makeResult = lambda: listen(make_result(), write)
            busy.append(self)
            try:
                result = run(self, suite)
            finally:
                busy.pop()
                del self._makeResult
            if not result.shouldStop:
                report.write(b'"end"\n')
        return result

    module.TextTestRunner.run = reporting_run
