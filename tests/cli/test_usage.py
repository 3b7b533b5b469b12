import subprocess

import pytest

from explorer import __version__
from explorer.cli.arguments import COMMANDS
from tests.cli.command import evex
from tests.terminal import EVEX, Terminal

HOSTILE = "[/] [b] \x1b[2J \x1b]52;c;eA==\x07 \x9b1m \r"


@pytest.fixture
def project(ledger):
    ledger.create_task("T-1", "Work")
    project = ledger.root.parent
    (project / "empty").mkdir()
    (project / "table.csv").write_text("a,b\n1,2\n")
    (project / "keys.toml").write_text('tusk-field = "a"')
    return project


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ("events absent", 2, "absent: No such file"),
        ("tasks empty", 2, "no log files here"),
        ("events empty --follow", 2, "no log files here"),
        ("events table.csv", 2, "expected UTF-8 JSON Lines"),
        ("taks", 2, "did you mean `evex tasks`?"),
        ("", 2, "the UI needs a terminal"),
        ("task T-2", 1, "no task T-2"),
        ("task T-2 --count-by type", 1, "no task T-2"),
        ("why T-2", 1, "no task T-2"),
        ("show evt-0", 1, "no event evt-0"),
        ("show events.log:99", 1, "no event events.log:99"),
        ("show events.log:1 --field absent", 1, "has no field absent"),
        ("events -q type=CommitAccepted", 1, "did you mean type:CommitAccepted?"),
        ("events --count-by tpye", 1, "has a value for tpye"),
        ("events --count-by type --follow", 2, "cannot go with --follow"),
        ("tasks --at noon", 2, "expected a time"),
        ("tasks --config absent.toml", 2, "absent.toml: No such file"),
        ("tasks --config table.csv", 2, "table.csv: expected UTF-8 TOML"),
        ("tasks --config keys.toml", 2, "cannot use tusk-field"),
    ],
)
def test_a_mistake_gets_one_line(project, command, status, words):
    result = evex(*command.split(), cwd=project)
    assert (result.status, result.out, len(result.notes)) == (status, b"", 1)
    assert words in result.notes[0]


def test_no_match_is_quiet(project):
    assert evex("task", "T-1", "-q", "level:error", cwd=project / "empty") == (1, b"", [])


def test_a_broken_query_is_pointed_at(project):
    result = evex("events", "-q", "任务 tsak:x", cwd=project)
    assert (result.status, result.notes[1:]) == (2, ["  任务 tsak:x", "       ^"])


def test_help_and_version():
    assert evex("--version").text == f"evex {__version__}\n"
    assert all(f"\n  {name} " in text for text in [evex("--help").text] for name in COMMANDS)
    assert COMMANDS["why"].example in evex("why", "--help").text


@pytest.mark.parametrize(("words", "offered"), [("evex ta", "tasks task"), ("evex why --mark", "--markdown")])
def test_bash_completes(words, offered):
    asking = f'COMP_WORDS=({words}); COMP_CWORD={words.count(" ")}; _shtab_evex; echo "${{COMPREPLY[@]}}"'
    script = evex("--completion", "bash").text
    if subprocess.run(["bash", "-c", "type mapfile"], capture_output=True).returncode:
        pytest.skip("this bash is too old for completion")
    assert (
        subprocess.check_output(["bash", "-c", f"{script}\n{asking}"], text=True).split() == offered.split()
    )


@pytest.mark.parametrize(
    "command", ["tasks", "events -q work", "why T-1", "show events.log:1", "status", "verify"]
)
def test_no_command_imports_textual(project, command):
    result = evex(*command.split(), cwd=project, env={"PYTHONPROFILEIMPORTTIME": "1"})
    modules = {note.rpartition("|")[2].strip() for note in result.notes}
    assert "explorer.log" in modules
    assert not modules & {"textual", "explorer.ui"}


def in_terminal(*arguments, env=None):
    with Terminal(EVEX, *arguments, env=env) as terminal:
        terminal.exit_status()
        return terminal.output.decode().replace("\r\n", "\n").replace("\r\x1b[K", "")


@pytest.mark.parametrize(
    "command",
    [
        *(["tasks"], ["events"], ["events", "--raw"], ["events", "--json"], ["events", "--count-by", "task"]),
        *(["why", HOSTILE], ["why", HOSTILE, "--markdown"], ["why", HOSTILE + "?"], ["show", "events.log:4"]),
        ["show", "events.log:4", "--field", "payload.error"],
    ],
    ids=lambda command: " ".join(filter(str.isprintable, command)),
)
def test_log_text_cannot_drive_the_terminal(ledger, command):
    ledger.create_task(HOSTILE, HOSTILE)
    ledger.emit("RunFailed", {"error": HOSTILE + "."}, task=HOSTILE, actor=HOSTILE)
    ledger.emit(HOSTILE, {})
    shown = in_terminal(*command, ledger.root, env={"NO_COLOR": "1"})
    assert "[/] [b]" in shown
    assert shown.replace("\n", "").isprintable()


def test_colour_is_for_terminals(project):
    assert "\x1b[2m" in in_terminal("tasks", project)
    assert "\x1b" not in evex("tasks", project).text
