"""Every action, once. The bindings, the footer, the palette and the help are made from this table."""

from typing import NamedTuple


class Action(NamedTuple):
    key: str
    name: str  # its method, as `part.method` of the app
    label: str
    does: str


ACTIONS = (
    Action("w", "tracing.why", "why", "Trace the task's failures to their causes"),
    Action("e", "finding.next_error", "next error", "Go to the next error"),
    Action("E", "finding.previous_error", "previous error", "Go to the previous error"),
    Action("s", "tasks.toggle_stuck", "stuck", "List only failed and stuck tasks, or all again"),
    Action("a", "scanning.start", "scan archives", "Scan archived history (slow); Esc stops"),
    Action("/", "finding.ask_search", "search", "Search the timeline, or the record if it has the focus"),
    Action("n", "finding.next_match", "next", "Go to the next match"),
    Action("N", "finding.previous_match", "previous", "Go to the previous match"),
    Action("f", "filtering.ask", "filter", "Filter the timeline, or the task list if it has the focus"),
    Action("=", "filtering.on_value", "filter on value", "Filter on the value under the record's cursor"),
    Action("#", "filtering.count", "count", "Count the values of a key in the timeline"),
    Action("!", "filtering.odd_lines", "odd lines", "List damaged lines, uncommitted records and problems"),
    Action("u", "moving.step_out", "step out", "Show the selected event among its neighbours"),
    Action("c", "moving.links", "links", "Follow a link: cause, effects, batch, run, ids in the body"),
    Action(":", "moving.ask_jump", "jump", "Jump to an id, FILE:LINE, sequence number or time"),
    Action("b", "moving.back", "back", "Go back to where you jumped from"),
    Action("[", "charting.earlier", "earlier", "Go to the previous bar of the histogram"),
    Action("]", "charting.later", "later", "Go to the next bar of the histogram"),
    Action("F", "timeline.toggle_follow", "follow", "Follow new events, or hold still"),
    Action("p", "tasks.toggle_past", "past", "Show the tasks as they stood at the selected event"),
    Action("o", "tasks.next_sort", "sort", "Sort tasks by status, recency, errors, events or id"),
    Action("z", "timeline.toggle_folding", "fold noise", "Fold or unfold runs of noise"),
    Action("t", "next_clock", "time", "Show times as UTC, local or relative"),
    Action("m", "panes.toggle_maximised", "maximise", "Let the focused pane fill the screen"),
    Action("r", "record.toggle_raw", "raw", "Show the record's raw bytes, or its tree"),
    Action("y", "taking.copy", "copy", "Copy the value, its jq path, the id or the record"),
    Action("x", "taking.export", "export", "Save the value, record, timeline or trace to a file"),
    Action("v", "taking.page", "pager", "Open the record or value in $PAGER"),
    Action("V", "taking.edit", "editor", "Open a copy of the record or value in $EDITOR"),
    Action("T", "toggle_light", "theme", "Switch between dark and light"),
    Action("?", "show_help", "help", "Show the keys and the manual"),
    Action("q", "exit", "quit", "Quit (Ctrl+C too)"),
)
BY_KEY = {action.key: action for action in ACTIONS}
# By the id of the focused pane, most useful first.
FOOTER_KEYS = {"tasks": "wsaf/eFopc:", "timeline": "/fewacFyx:#", "record": "/y=mrxvcb"}
MOVEMENT = (
    ("↑ ↓ j k", "Move; PageUp and PageDown move a page"),
    ("g G", "Go to the start, or the end"),
    ("Tab", "Go to the next pane; Shift+Tab goes to the previous"),
    ("Enter", "Open a task or an event, unfold a run or a value, or follow an id"),
    ("← → h l", "In the record, fold and unfold; + and - do so for all of it"),
    ("Esc", "Stop what is running; else drop the search, then the filter; else go back a pane"),
    ("Shift+Tab", "In the filter prompt, switch between filtering events and tasks"),
    ("Ctrl+P", "Open the command palette"),
)
