import sys
import unicodedata

import pytest

from explorer import text


def test_no_control_character_or_surrogate_stays():
    shown = text.visible("".join(map(chr, range(sys.maxunicode // 16))))
    assert not {unicodedata.category(letter) for letter in shown} & {"Cc", "Cs", "Zl", "Zp"}
    assert text.visible("[/] 任务\x1b[2J\r\x9b\u202e") == "[/] 任务␛[2J␍\\u009b\\u202e"


@pytest.mark.parametrize(
    ("function", "value", "words"),
    [
        *((text.count_text, n, words) for n, words in [(999, "999"), (999_999, "999k"), (10**6, "1M")]),
        *((text.count_text, n, words) for n, words in [(2_450_000, "2.4M"), (12_500_000, "12M")]),
        *((text.size_text, n, words) for n, words in [(999, "999 B"), (3300, "3.3 kB"), (999_999, "1.0 MB")]),
        *((text.duration_text, n, words) for n, words in [(0.25, "250ms"), (59.9, "59s"), (7300, "2h")]),
        (text.one_line, " a\n\t b \ud83d", "a b \\ud83d"),
        (text.one_line, "x" * 5000, "x" * 299 + "…"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_words(function, value, words):
    assert function(value) == words
