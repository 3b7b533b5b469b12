"""What each step of a conversation means for the failure trace."""

from explorer.formats.base import ERROR, INFO, Clue
from explorer.formats.phrases import clip

# The topic of API errors: any later answer from the model recovers them.
_MODEL = "the model's answer"


def prompt(words: str, opens: bool = True) -> Clue:
    return Clue(clip(words), opens=opens, prompt=True)


def answer(words: str, ends: str = "") -> Clue:
    return Clue(clip(words), ends=ends, topic=_MODEL, success=True)


def api_error(words: str, mark: int, ends: str = "") -> Clue:
    return Clue(clip(words), ends=ends, failure=mark == ERROR, topic=_MODEL)


def call(words: str, call_id: str, topic: str, refers: tuple[str, ...] = ()) -> Clue:
    return Clue(clip(words), name=call_id, refers=refers, awaits=bool(call_id), topic=clip(topic))


def result(words: str, calls: tuple[str, ...], mark: int, topic: str = "") -> Clue:
    """A warning is a failure told a second time, or a call that was refused: it recovers nothing."""
    return Clue(
        clip(words),
        failure=mark == ERROR,
        success=mark == INFO,
        refers=tuple(filter(None, dict.fromkeys(calls))),
        topic=clip(topic),
    )
