"""The pages on queries, commands and the API, run on the demo's story."""

import inspect
import os
import re
import shlex
import subprocess
import tomllib
from importlib.resources import files

import pytest

import explorer
from explorer.cli.arguments import COMMANDS, parse_arguments
from explorer.demo.story import FAILED_TASK, write_story
from explorer.query.parser import choices_for, keys_for
from explorer.tasks.task import STATUSES
from tests.cli.command import evex
from tests.terminal import EVEX

PAGES = {
    name: files("explorer").joinpath(f"docs/{name}.md").read_text("utf-8")
    for name in ("queries", "commands", "api")
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def first_column(page, heading):
    """The code in the first column of the tables under a heading."""
    section = re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?=^#|\Z)", PAGES[page], re.DOTALL | re.MULTILINE)[
        1
    ]
    return {
        code
        for cell in re.findall(r"^\|(.*?)\|", section, re.MULTILINE)
        for code in re.findall("`(.+?)`", cell)
    }


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = tmp_path_factory.mktemp("shop")
    write_story(project / ".towow")
    return project


@pytest.fixture
def log(project, monkeypatch):
    monkeypatch.chdir(project)
    with explorer.open() as log:
        yield log


def test_every_example_query_finds_something(log):
    for language, ask in (("query", log.events), ("tasks", log.tasks)):
        queries = "".join(blocks("queries", language)).splitlines()
        assert queries
        assert [query for query in queries if not ask(query)] == []


def test_every_key_and_flag_is_listed():
    flags = {f"is:{flag}" for flag in choices_for("is", False)}
    assert first_column("queries", "Keys") == {*keys_for(False), *flags}
    assert first_column("queries", "The task list") == {*keys_for(True)} - {*keys_for(False)}
    assert all(f"`is:{flag}`" in PAGES["queries"] for flag in choices_for("is", True))


def test_every_example_command_succeeds(project):
    path = {"PATH": os.path.dirname(EVEX) + os.pathsep + os.environ["PATH"]}
    script = "".join(blocks("commands", "sh"))
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=project,
        env=os.environ | path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr


def test_every_command_and_option_is_listed(capsys):
    options = set()
    for name in ("", *COMMANDS):
        with pytest.raises(SystemExit):
            parse_arguments([*name.split(), "--help"])
        options.update(re.findall(r"--[a-z-]+[a-z]\b", capsys.readouterr().out))
    assert set(re.findall(r"--[a-z-]+[a-z]\b", PAGES["commands"])) == options
    assert {f"--{key}" for key in tomllib.loads(blocks("commands", "toml")[0])} <= options
    assert {code.split()[1] for code in first_column("commands", "Commands")} == {"[PATH]", *COMMANDS}
    assert all(f"`{status}`" in PAGES["commands"] for status in STATUSES)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_the_help_parse(name):
    assert parse_arguments(shlex.split(re.split("[|>]", COMMANDS[name].example)[0])[1:]).command == name


def test_json_keys(project):
    def keys(*arguments):
        return {key for row in evex(*arguments, "--json", cwd=project).rows for key in row}

    event = first_column("commands", "`task` and `events`")
    assert keys("events") == keys("task", FAILED_TASK) == event
    assert keys("show", "events.log:1") == event | {"body"}
    assert keys("why", FAILED_TASK) == event | first_column("commands", "`why`")
    for name in ("tasks", "status", "verify"):
        assert keys(name) == first_column("commands", f"`{name}`")


def test_the_api_examples_print_what_the_page_shows(log, capsys):
    names = {}
    for code, printed in zip(blocks("api", "python"), blocks("api", "text"), strict=True):
        exec(code, names)
        assert capsys.readouterr().out == printed


def test_every_listed_member_exists(log):
    trace = log.why(FAILED_TASK)
    things = {
        "Log": log,
        "Event": log.events()[0],
        "Task": trace.task,
        "Trace": trace,
        "Step": trace.steps[0],
    }
    for heading, thing in (things | {"Errors": explorer}).items():
        for code in first_column("api", heading):
            name, is_call, parameters = code.removesuffix(")").partition("(")
            member = getattr(thing, name)
            assert not is_call or ", ".join(inspect.signature(member).parameters) == parameters
    assert all(hasattr(trace.task, key) for key in first_column("commands", "`tasks`"))


@pytest.mark.parametrize("page", PAGES)
def test_tables_fit_the_help_pane(page):
    rows = re.findall(r"^\|.*", PAGES[page], re.MULTILINE)
    assert [row for row in rows if len(row.replace("`", "")) > 78] == []
