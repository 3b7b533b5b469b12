"""What the transcripts of coding agents share. These are the event types that mean the same in each."""

PROMPT = "prompt"
COMMAND = "command"  # typed by the user for the agent's program rather than its model
CONTEXT = "context"  # given to the model in the user's name, but not typed
REPLY = "reply"
THINKING = "thinking"
TOOL_CALL = "tool_call"
TOOL_RESULT = "tool_result"
TURN_START = "turn_start"
TURN_END = "turn_end"
INTERRUPTED = "interrupted"
API_ERROR = "api_error"
