import pytest

from explorer import QueryError
from explorer.query.parser import parse
from explorer.query.terms import All, Between, Either, Field, Key, Not, Regex, Text, quoted
from explorer.query.values import field_path, path_text, time_span

A, B, C = Text("a"), Text("b"), Text("c")


@pytest.mark.parametrize(
    ("query", "meaning"),
    [
        ("  ", All(())),
        ("a b OR c", Either((All((A, B)), C))),
        ("a AND (b OR c)", All((A, Either((B, C))))),
        ("-a NOT b NOT(c)", All((Not(A), Not(B), Not(C)))),
        ("a or b", All((A, Text("or"), B))),
        ('task:"T 1*"', Key("task", "T 1*")),
        ("(type:Commit*)", Key("type", "Commit*", True)),
        ("level:ERROR", Key("level", "error")),
        ("seq:10..20", Between("seq", 10, 20)),
        ("size>10k", Between("size", 10_001, float("inf"))),
        ("size:>=1KiB", Between("size", 1024, float("inf"))),
        (".size=3", Field(("size",), "=", "3", False)),
        ('a[0]."b c"!="d"', Field(("a", 0, "b c"), "!=", "d", True)),
        (r"/a\/b c/", Regex(r"a\/b c")),
        *(
            (text, Text(text))
            for text in (
                "https://example.org/a",
                "10:41:07",
                "main.py:12",
                "Error:",
                "main()",
                "/usr/bin",
                "--force",
            )
        ),
    ],
)
def test_meaning(query, meaning):
    assert parse(query) == meaning


@pytest.mark.parametrize(
    ("marked", "advice"),
    [
        ("a ^tsak:T-1", "did you mean task:?"),
        ("^Type:Commit", "did you mean type:?"),
        ("^outcome:success", "write outcome=… for a field"),
        ("level:^eror", "did you mean level:error?"),
        ("level:^fatal", "it takes debug, info, warning, error"),
        ("^status:failed", "applies to tasks"),
        ("is:^stuck", "applies to tasks"),
        ("task:^ T-1", "no space before it"),
        ('a ^"b c', 'add a "'),
        ("a ^(b c", "add a )"),
        ("a b^)", "closes nothing"),
        ("^OR a", "a term on each side"),
        ("(a ^OR)", "a term on each side"),
        ("a ^/(b/", "bad regex"),
        ("^/a(?=b)/", "look-around and back-references are not supported"),
        ("since:^yesterday", "2026-07-01T10:00, or an age"),
        ("since:^1.5", "or an age"),
        ("size>^big", "500, 10k or 2M"),
        ("seq:^20..10", "did you mean seq:10..20?"),
        ("a.b^==c", "write a.b=c"),
        ("a.b^=~c", "write a.b~c"),
        ("x ^a..b=c", "expected a field path"),
        ("(" * 51 + "^" + "(" * 5000, "nest more than 50 deep"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_has_its_place_and_a_fix(marked, advice):
    with pytest.raises(QueryError) as caught:
        parse(marked.replace("^", ""))
    assert caught.value.position == marked.index("^")
    assert advice in str(caught.value)


@pytest.mark.parametrize(
    "value", ["a", "OR", "AND", "NOT", "-a", "a*", "oops:x", "seq:1", 'a "b"\n\\', "/a/", "a=b"]
)
def test_a_quoted_value_means_itself(value):
    assert parse(f"{quoted(value)} a") == All((Text(value), A))
    assert parse("run:" + quoted(value)) == Key("run", value)


@pytest.mark.parametrize("path", [("a", 0, "b"), ("a.b", "c d", '"', "", "-x"), ("名字", "@time")])
def test_a_path_can_be_written_and_read_back(path):
    assert field_path(path_text(path)) == parse(path_text(path) + "=1").path == path


@pytest.mark.parametrize(
    ("text", "first", "length"),
    [
        ("1970-01-02", 86_400, 86_400),
        ("1970-01-02T01:00", 90_000, 60),
        ("1970-01-02T04:00+03:00", 90_000, 60),
        ("1970-01-02T01:00:05Z", 90_005, 1),
        ("1782892800", 1_782_892_800, 0),
    ],
)
def test_a_time_lasts_as_long_as_its_last_unit(text, first, length):
    assert time_span(text) == pytest.approx((first, first + length), abs=1e-3, rel=0)
