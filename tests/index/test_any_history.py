"""Whatever happens to the log and the cache, in any order, the answers are those of a naive full read."""

import re
import shutil
from random import Random

import pytest

import explorer
from explorer.demo import payloads
from explorer.index import change
from tests.index import naive
from tests.index.support import (
    DAMAGE,
    TASKS,
    append,
    assert_true_to_disk,
    cache_files,
    seeds,
    shrink,
    spoil,
    work,
)


class World:
    def __init__(self, ledger, cache, random):
        self.ledger, self.cache, self.random, self.root = ledger, cache, random, ledger.root
        self.backup = ledger.root.parent / "backup"
        self.unwritten = b""
        self.has_damaged_cache = False
        self.log = explorer.open(self.root)

    def commit_bytes(self):
        task = self.random.choice(TASKS)
        event = payloads.run_completed(task, "运行", self.random.choice(list(naive.OUTCOMES)))
        return b"".join(map(self.ledger.line, self.ledger.prepare_commit(task, event)))

    def hot_only_files(self):
        """Those with no archive: the writer never changes one copy of a segment without the other."""
        segments = self.ledger.segments
        numbers = [0, *segments.hot_numbers()]
        return [n for n in numbers if not any(segments.cold(n, kind).exists() for kind in ("gz", "zst"))]

    def any_file(self):
        return self.ledger.segments.hot(self.random.choice(self.hot_only_files()))

    def with_sealed(self, action):
        if numbers := [n for n in self.hot_only_files() if 0 < n < self.ledger.segments.number]:
            action(self.random.choice(numbers))

    def do_append(self):
        work(self.ledger, self.random, self.random.randint(1, 3))

    def do_split_write(self):
        data = self.unwritten or self.commit_bytes()
        ends = [match.start() + self.random.randrange(2) for match in re.finditer(b"\n", data)]
        cut = self.random.choice([self.random.randrange(len(data)), self.random.choice(ends), len(data)])
        append(self.ledger.active, data[:cut])
        self.unwritten = data[cut:]

    def do_odd_line(self):
        raw = b'{"event_id": "evt-%d", "event_type": "NodeTouched"}\n' % self.random.getrandbits(60)
        append(self.ledger.active, self.random.choice([b"\n", b"42\n", b"not json\n", raw]))

    def do_rotate(self):
        self.ledger.rotate()

    def do_truncate(self):
        path = self.any_file()
        with path.open("r+b") as file:
            file.truncate(self.random.randrange(path.stat().st_size + 1))

    def do_refill(self):
        path = self.any_file()
        old = path.read_bytes().splitlines(keepends=True)
        data = b"".join(old[: self.random.randrange(len(old) + 1)])
        while len(data) <= path.stat().st_size:
            data += self.commit_bytes()
        path.write_bytes(data)

    def do_rewrite(self):
        path = self.any_file()
        data = path.read_bytes()
        if found := list(re.finditer(rb'"event_id":"evt-(\w{8})', data)):
            start, end = self.random.choice(found).span(1)
            path.write_bytes(data[:start] + self.ledger.hex(8).encode() + data[end:])

    def do_archive(self):
        kind, keep_hot = self.random.choice(["gz", "zst"]), self.random.random() < 0.3
        self.with_sealed(lambda number: self.ledger.archive(number, kind, keep_hot))

    def do_compact(self):
        self.with_sealed(lambda number: self.ledger.compact(number, lambda _: self.random.random() < 0.3))

    def do_discard(self):
        self.with_sealed(self.ledger.discard)

    def do_back_up_or_restore(self):
        if not self.backup.exists():
            shutil.copytree(self.root, self.backup)
            return
        shutil.rmtree(self.root)
        self.backup.rename(self.root)
        self.ledger.segments.number = max(self.ledger.segments.hot_numbers(), default=0)

    def do_restart(self):
        self.log.close()
        self.log = explorer.open(self.root)

    def do_other_reader(self):
        with explorer.open(self.root, hot_only=(hot_only := self.random.random() < 0.5)) as log:
            assert_true_to_disk(log, self.root, hot_only)

    def do_cache_damage(self):
        if files := cache_files(self.cache):
            self.has_damaged_cache = True
            spoil(self.random.choice(files), self.random.choice(DAMAGE), self.random)


STEPS = [name for name in vars(World) if name.startswith("do_")]
STEPS += ["do_append"] * 4 + ["do_split_write"] * 3 + ["do_rotate", "do_restart"]


@pytest.mark.parametrize("seed", seeds(12))
def test_answers_equal_a_naive_read_after_every_step(seed, ledger, cache, monkeypatch):
    random = Random(seed)
    shrink(monkeypatch, part_bytes=random.choice([2500, 9000, 1 << 20]))
    monkeypatch.setattr(change, "_SHALLOW", 1 << 30)  # or the result would depend on the clock
    ledger.segments.max_lines = random.choice([7, 20, 1000])
    work(ledger, random)
    world = World(ledger, cache, random)
    try:
        for _ in range(35):
            for step in random.choices(STEPS, k=random.choice([1, 1, 2, 3])):
                print(step)
                getattr(world, step)()
                if not naive.all_lines(ledger.root, hot_only=True):  # a log with no JSON in it is refused
                    append(ledger.active, b"\n")
                    ledger.heartbeat()
            world.log.refresh()
            assert_true_to_disk(world.log, ledger.root)
            assert not world.log.view.faults
        assert not world.log.verify().differences or world.has_damaged_cache
        assert world.log.verify().differences == []
    finally:
        world.log.close()
