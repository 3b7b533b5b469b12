"""Finding the item in a line of any generation, and what kind of item it is."""

from explorer.formats.base import DEBUG, ERROR, INFO, NOISE, WARNING, Record
from explorer.formats.record import text
from explorer.formats.transcript import (
    API_ERROR,
    CONTEXT,
    INTERRUPTED,
    PROMPT,
    REPLY,
    THINKING,
    TOOL_CALL,
    TOOL_RESULT,
    TURN_END,
    TURN_START,
)
from explorer.formats.transcript.numbers import token_count
from explorer.formats.transcript.wording import texts, typed_text

SESSION = "session"
AGENT_MESSAGE = "agent_message"  # from one agent to another
TOKEN_COUNT = "token_count"
THREAD_NAME = "thread_name_updated"

_OUTPUTS = ("function_call_output", "custom_tool_call_output", "tool_search_output")
# What `codex exec` reports once as it starts and again as it ends.
_RUNS = ("command_execution", "mcp_tool_call", "collab_tool_call", "file_change")
_KINDS: dict[str, tuple[str, int]] = {
    name: (kind or name, mark)
    for kind, mark, names in (
        (SESSION, INFO, ("session_meta",)),
        (PROMPT, INFO, ("user_message", "UserMessage")),
        (REPLY, INFO, ("agent_message", "AgentMessage", "assistant_message")),
        (THINKING, DEBUG, ("reasoning", "Reasoning", "agent_reasoning", "agent_reasoning_raw_content")),
        (TOOL_CALL, INFO, ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call")),
        (TOOL_RESULT, INFO, (*_OUTPUTS, *_RUNS, "exec_command_end", "patch_apply_end", "mcp_tool_call_end")),
        (TOOL_RESULT, INFO, ("CommandExecution", "FileChange", "McpToolCall", "DynamicToolCall")),
        (TURN_START, INFO, ("task_started", "turn_started", "turn.started")),
        (TURN_END, INFO, ("task_complete", "turn_complete", "turn.completed")),
        (TURN_END, ERROR, ("turn.failed",)),
        (INTERRUPTED, WARNING, ("turn_aborted",)),
        (API_ERROR, ERROR, ("error",)),
        ("", WARNING, ("warning", "stream_error")),
        ("", NOISE, (TOKEN_COUNT, THREAD_NAME, "token_usage_record", "turn_context", "world_state", "state")),
        ("", NOISE, ("ghost_snapshot", "thread_settings_applied", "inter_agent_communication_metadata")),
        ("", NOISE, ("exec_command_begin", "patch_apply_begin", "mcp_tool_call_begin", "item_started")),
    )
    for name in names
}
_ITEM_ENDS = ("item_completed", "item.completed")
_ITEM_STEPS = frozenset((*_ITEM_ENDS, "item.started", "item.updated"))
_IDE_REQUEST = "## My request for Codex:"


def unwrap(record: Record) -> tuple[str, str, Record]:
    """The envelope's type, the item's type and the item's fields."""
    envelope = name = text(record.get("type"))
    fields = record.get("payload")
    if type(fields) is not dict:
        fields = record
        if name == "thread.started" or (not name and "id" in record and "timestamp" in record):
            return name, "session_meta", fields
        name = name or text(record.get("record_type"))
    elif name == "response_item" or name == "event_msg":
        name = text(fields.get("type")) or name
    if "item" in fields and name != "item_started" and type(item := fields["item"]) is dict:
        return name, text(item.get("type") or item.get("item_type")) or name, item
    return envelope, name, fields


def kind_of(envelope: str, name: str, fields: Record) -> tuple[str, int]:
    """An item's type and mark. `outcome` says whether a tool result is a failure."""
    if name == "message":
        role = fields.get("role")
        if role == "assistant":
            return REPLY, INFO
        typed = role == "user" and typed_text(texts(fields.get("content"))) is not None
        return (PROMPT, INFO) if typed else (CONTEXT, NOISE)
    kind, mark = _KINDS.get(name) or (name or "unknown", INFO)
    if envelope in _ITEM_STEPS:
        if envelope not in _ITEM_ENDS:
            return (TOOL_CALL, INFO) if envelope == "item.started" and name in _RUNS else (name, NOISE)
        if name == "error":  # as an item, it is a notice that does not stop the turn
            return "warning", WARNING
        if fields.get("status") == "failed" or fields.get("exit_code") is not None:
            return TOOL_RESULT, INFO
    elif kind == TURN_END:
        return kind, ERROR if fields.get("error") else mark
    elif kind == REPLY and envelope == "response_item":
        return AGENT_MESSAGE, INFO
    elif kind == PROMPT and typed_text(texts(fields.get("message"))) is None:
        return CONTEXT, NOISE
    return kind, mark


def is_output(name: str) -> bool:
    """Whether a tool result is the text given to the model, rather than an event with fields."""
    return name in _OUTPUTS


def thread_of(header: Record) -> str:
    return text(header.get("id") or header.get("thread_id"))


def call_of(fields: Record) -> str:
    return text(fields.get("call_id") or fields.get("id"))


def spoken(kind: str, fields: Record) -> str:
    """The first text of a prompt, a reply or a thought."""
    get = fields.get
    found = texts(get("message") or get("text") or get("summary") or get("summary_text") or get("content"))
    if kind != PROMPT:
        return found[0] if found else ""
    return (typed_text(found) or "").rpartition(_IDE_REQUEST)[2].strip()


def output_tokens(info: object, usage: str) -> int | None:
    counts = info.get(usage) if type(info) is dict else None
    return token_count(counts.get("output_tokens")) if type(counts) is dict else None
