"""Runs first in every Python process of a check, and hooks pytest and unittest when they are imported."""
import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))
HOOKS = {"_pytest.config": "countersign_pytest", "unittest.runner": "countersign_unittest"}


def load(name):
    module = type(sys)(name)
    module.__file__ = os.path.join(FOLDER, name + ".py")
    module.load = load
    with open(module.__file__, "rb") as source:
        exec(compile(source.read(), module.__file__, "exec"), module.__dict__)
    return module


class Finder:
    """Leaves the finding to the others, and calls a hook once its module has run."""

    def find_spec(self, name, path=None, target=None):
        hook = HOOKS.pop(name, None)
        if not hook:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is None or not isinstance(getattr(spec.loader, "path", None), str):
            return None
        execute = spec.loader.exec_module

        def exec_module(module):
            execute(module)
            load(hook).install(module)

        spec.loader.exec_module = exec_module
        return spec


sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
if sys.version_info >= (3, 6) and not os.environ.get("COUNTERSIGN_RUNNER"):
    sys.meta_path.insert(0, Finder())

# This module hides the environment's own of the same name.
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError:
    pass
finally:
    sys.modules.setdefault("sitecustomize", this)
