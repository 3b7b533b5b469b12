"""A thread-safe cache that is bounded by the weight of what it holds."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any


class Lru:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.weight = 0
        self._items: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        """The value, or None."""
        try:  # each step is atomic, so the hot path needs no lock
            self._items.move_to_end(key)
            return self._items[key][0]
        except KeyError:
            return None

    def clear(self) -> None:
        with self._lock:
            self._items.clear()
            self.weight = 0

    def put(self, key: Hashable, value: Any, weight: int) -> None:
        if weight > self.capacity:
            return
        with self._lock:
            self.weight += weight - self._items.pop(key, (None, 0))[1]
            self._items[key] = value, weight
            while self.weight > self.capacity:
                self.weight -= self._items.popitem(last=False)[1][1]
