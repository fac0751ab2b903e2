"""Has pytest run every test, or only the selected ones, and says whether it got to their end."""
import os

runner = load("countersign_runner")  # noqa: F821
FILES = {path for path, _ in runner.SELECTED}


def is_ignored(path):
    path = os.path.realpath(str(path))
    if os.path.basename(path) == "__init__.py" or any((file + os.sep).startswith(path + os.sep) for file in FILES):
        return None
    return True


def select(items):
    """A test whose parameters are not among today's selects all of its cases."""
    names = {item.name for item in items}
    wanted = [(path, titles[-1] if titles else None) for path, titles in runner.SELECTED]
    wanted = {(path, name if name in names else name and name.split("[")[0]) for path, name in wanted}

    def is_selected(item):
        path = os.path.realpath(str(getattr(item, "path", None) or item.fspath))
        own = [None, item.name, item.name.split("[")[0]] + item.nodeid.split("::")[1:]
        return any((path, name) in wanted for name in own)

    return [item for item in items if is_selected(item)]


def plugin(hookimpl, version):
    class Plugin:
        finished = 0
        marker = None

        @hookimpl(hookwrapper=True)
        def pytest_cmdline_main(self, config):
            config.option.maxfail = 0
            if FILES and getattr(config.option, "numprocesses", None):
                config.option.numprocesses, config.option.dist = 0, "no"
            yield

        def pytest_sessionstart(self, session):
            runner.claim()
            if not session.config.option.collectonly:
                self.marker = runner.open_report("pytest")
                self.marker.close()
            coverage = session.config.pluginmanager.getplugin("_cov")
            if FILES and coverage:
                coverage.options.cov_fail_under, coverage.options.cov_report = 0, {}

        def pytest_runtest_logfinish(self):
            self.finished += 1

        def pytest_sessionfinish(self, session):
            if self.marker and self.finished >= session.testscollected:
                os.remove(self.marker.name)
            # A script may start pytest again for other files, and must get that far.
            if FILES and session.exitstatus == 5:
                session.exitstatus = 0

    class Narrowing(Plugin):
        if version >= 7:

            def pytest_ignore_collect(self, collection_path):
                return is_ignored(collection_path)

        else:

            def pytest_ignore_collect(self, path):
                return is_ignored(path)

        @hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, items):
            items[:] = select(items)

    return Narrowing() if FILES else Plugin()


def install(module):
    get_config = module.get_config

    # Only the first session is the check's. Any later one is started by a test.
    def first_config(*args, **options):
        import _pytest

        module.get_config = get_config
        config = get_config(*args, **options)
        version = _pytest.__version__.split(".")[0]
        hooks = plugin(module.hookimpl, int(version) if version.isdigit() else 7)
        config.pluginmanager.register(hooks, "countersign")
        return config

    module.get_config = first_config
