"""Claude Code and Codex transcripts by the gigabyte: a few dozen turns, stamped out with fresh ids."""

import itertools
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from random import Random

import orjson

from explorer.demo.writer import START

_WORDS = "def return self order cart total refund await None import class assert raise 订单 退款 if for in"
_COMMANDS = ("pytest -q tests/cart", "git diff --stat", "rg -n refund shop", "cat shop/cart/totals.py")
_SLOT = re.compile(rb'"<#(\w+)>"|<\$(\w+)>')
_KINDS_OF_TURN = 48


def session_id(number: int) -> str:
    return f"{number:08x}-5e55-4a10-8c00-00000000c0de"


def write_tree(home: Path, count: int, mean_size: int) -> None:
    """Two thirds are Claude Code's, starting with session 0. A few are long and most are short."""
    random = Random(0)
    weights = [random.lognormvariate(0, 1) for _ in range(count)]
    scale = count * mean_size / sum(weights)
    for number, weight in enumerate(weights):
        if number % 3 == 2:
            day = f"{number % 28 + 1:02}"
            name = f"codex/sessions/2026/07/{day}/rollout-2026-07-{day}T08-00-00-{session_id(number)}.jsonl"
            write_codex(home / name, number, int(weight * scale))
        else:
            write_claude(claude_path(home, number), number, int(weight * scale))


def claude_path(home: Path, number: int) -> Path:
    return home / f"claude/projects/-srv-shop-{number % 40}/{session_id(number)}.jsonl"


def write_claude(path: Path, number: int, size: int) -> None:
    _write(path, b"", _claude_turns(), number, size)


def write_codex(path: Path, number: int, size: int) -> None:
    meta = {"id": session_id(number), "cwd": "/srv/shop", "cli_version": "0.130.0", "source": "cli"}
    header = {"timestamp": f"{_minute(number, 0)}:00.000Z", "type": "session_meta", "payload": meta}
    _write(path, orjson.dumps(header) + b"\n", _codex_turns(), number, size)


def _write(path: Path, header: bytes, turns: list[bytes], number: int, size: int) -> None:
    """Whole turns, at least one, ending as near to `size` as they can."""
    path.parent.mkdir(parents=True, exist_ok=True)
    session = session_id(number).encode()
    with path.open("wb", buffering=1 << 20) as file:
        written = file.write(header)
        for turn in itertools.count(1):
            template = turns[(number * 7 + turn) % len(turns)]
            if turn > 1 and written + len(template) // 2 > size:
                return
            values = {b"session": session, b"minute": _minute(number, turn).encode(), b"tokens": turn * 900}
            values[b"turn"], values[b"last"] = (b"%08x-%04x" % (at, number) for at in (turn, turn - 1))
            written += file.write(template % values)


def _minute(number: int, turn: int) -> str:
    return datetime.fromtimestamp(START + number * 600 + turn * 60, UTC).isoformat()[:16]


def _template(lines: Iterator[dict]) -> bytes:
    stamped = ({"timestamp": f"<$minute>:{second:02}.000Z", **line} for second, line in enumerate(lines))
    data = b"".join(orjson.dumps(line) + b"\n" for line in stamped).replace(b"%", b"%%")
    return _SLOT.sub(lambda slot: b"%%(%s)d" % slot[1] if slot[1] else b"%%(%s)s" % slot[2], data)


def _text(random: Random, typical_words: int) -> str:
    count = max(1, int(typical_words * min(random.lognormvariate(0, 1.2), 40)))
    words = random.choices(_WORDS.split(), k=count)
    return "\n".join(" ".join(words[at : at + 9]) for at in range(0, count, 9))


def _calls(random: Random) -> Iterator[tuple[str, str, str, bool]]:
    """Each tool call of a turn: its id, command and output, and whether it failed."""
    for call in range(random.randint(1, 4)):
        yield f"call_<$turn>_{call}", random.choice(_COMMANDS), _text(random, 220), random.random() < 0.06


@cache
def _claude_turns() -> list[bytes]:
    return [_template(_chained(list(_claude_turn(Random(seed))))) for seed in range(_KINDS_OF_TURN)]


def _claude_turn(random: Random) -> Iterator[dict]:
    def assistant(name: str, block: dict, stop: str) -> dict:
        usage = {"input_tokens": 12, "cache_read_input_tokens": 41_000, "output_tokens": 300}
        message = {"id": f"msg_{name}", "role": "assistant", "model": "large", "content": [block]}
        return {"type": "assistant", "message": {**message, "stop_reason": stop, "usage": usage}}

    yield {"type": "user", "message": {"role": "user", "content": f"Fix the cart total. {_text(random, 20)}"}}
    for call, command, output, failed in _calls(random):
        use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
        yield assistant(call, use, "tool_use")
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        repeated = {"stdout": output, "stderr": "", "interrupted": False}
        yield {"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": repeated}
    yield assistant("<$turn>", {"type": "text", "text": _text(random, 60)}, "end_turn")


def _chained(lines: list[dict]) -> Iterator[dict]:
    """Ids count down, so that every turn's last line has the one that the next turn names as its parent."""
    shared = {"isSidechain": False, "cwd": "/srv/shop", "sessionId": "<$session>", "version": "2.1.0"}
    parent = f"<$last>-4000-8000-{1:012}"
    for at, line in enumerate(lines):
        uuid = f"<$turn>-4000-8000-{len(lines) - at:012}"
        yield {"parentUuid": parent, **shared, **line, "uuid": uuid}
        parent = uuid


@cache
def _codex_turns() -> list[bytes]:
    return [_template(_codex_turn(Random(seed))) for seed in range(_KINDS_OF_TURN)]


def _codex_turn(random: Random) -> Iterator[dict]:
    def line(envelope: str, kind: str, **fields: object) -> dict:
        return {"type": envelope, "payload": {"type": kind, **fields}}

    prompt, reply = f"Fix the cart total. {_text(random, 20)}", _text(random, 60)
    yield line("event_msg", "task_started", turn_id="<$turn>")
    yield line("response_item", "message", role="user", content=[{"type": "input_text", "text": prompt}])
    yield line("event_msg", "user_message", message=prompt)
    for call, command, output, failed in _calls(random):
        yield line("response_item", "reasoning", summary=[], encrypted_content=random.randbytes(900).hex())
        arguments = orjson.dumps({"cmd": command}).decode()
        yield line("response_item", "function_call", name="exec_command", arguments=arguments, call_id=call)
        output = f"Process exited with code {failed:d}\nOutput:\n{output}"
        yield line("response_item", "function_call_output", call_id=call, output=output)
    usage = {"total_token_usage": {"output_tokens": "<#tokens>"}, "last_token_usage": {"output_tokens": 900}}
    yield line("event_msg", "token_count", info=usage)
    yield line("event_msg", "agent_message", message=reply)
    yield line("response_item", "message", role="assistant", content=[{"type": "output_text", "text": reply}])
    yield line("event_msg", "task_complete", turn_id="<$turn>", last_agent_message=reply)
