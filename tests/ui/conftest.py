import json

import pytest

from explorer.demo.story import write_story


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    """The demo's ledger, standing still. Tests must not write to it."""
    return write_story(tmp_path_factory.mktemp("story") / ".towow", end_time=1_790_000_000).root


@pytest.fixture
def shop(ledger):
    """T-1 began in the base segment and failed in an archive; T-2 is all hot."""
    ledger.create_task("T-1", "Migrate the orders")
    ledger.publish("T-1")
    archived = ledger.rotate()
    ledger.dispatch("T-1", "the archived attempt")
    ledger.finish("T-1", "aborted_unrecoverable")
    ledger.create_task("T-OLD", "Only in the archive")
    ledger.rotate()
    ledger.archive(archived)
    ledger.create_task("T-2", "修复上传接口")
    ledger.dispatch("T-2", "the hot attempt")
    return ledger


class AppLog:
    def __init__(self, path):
        self.path, self._count = path, 0
        path.parent.mkdir()

    def write(self, *lines):
        """A line is plain text, or the fields of a record."""
        with self.path.open("a") as stream:
            for line in lines:
                self._count += 1
                usual = {"time": 1_790_000_000 + 60 * self._count, "level": "info"}
                stream.write((line if isinstance(line, str) else json.dumps(usual | line)) + "\n")

    def steps(self, numbers):
        self.write(*({"msg": f"step {number:03}", "detail": {"n": number}} for number in numbers))


@pytest.fixture
def app_log(tmp_path):
    return AppLog(tmp_path / "logs" / "app.log")
