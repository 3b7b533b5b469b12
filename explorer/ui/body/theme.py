"""The pane's styles: a component class for each role that `paint` gives, and for the cursor."""

from explorer.ui.body.paint import MATCH_ROLES, ROLES

COMPONENTS = {f"body--{name}" for name in (*ROLES, *MATCH_ROLES, "cursor")}

CSS = """
BodyView {
    color: $foreground;
    background: $background;
    overflow-x: hidden;
    scrollbar-gutter: stable;
    scrollbar-size-vertical: 1;

    & > .body--key { color: $text-primary; }
    & > .body--string, & > .body--text { color: $foreground; }
    & > .body--number, & > .body--literal { color: $text-accent; }
    & > .body--dim { color: $foreground 62%; }
    & > .body--guide { color: $foreground 28%; }
    & > .body--added { color: $text-success; }
    & > .body--removed { color: $text-error; }
    & > .body--hunk { color: $text-primary; }
    & > .body--match { color: $foreground; background: $warning 30%; text-style: underline; }
    & > .body--current-match { color: black; background: $warning; text-style: bold underline; }
    & > .body--cursor { color: $foreground 28%; }
    &:focus > .body--cursor { color: $primary; background: $primary 20%; text-style: bold; }
}
"""
