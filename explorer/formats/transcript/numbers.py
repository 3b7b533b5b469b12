"""Counts and exit codes, which a log that has passed through another tool may spell as `2.0` or `"2"`."""

_LARGEST = 1 << 40


def whole_number(value: object) -> int | None:
    if type(value) is str and len(value) < 16 and value.removeprefix("-").isdecimal():
        return int(value)
    if type(value) is float and value.is_integer():
        value = int(value)
    return value if type(value) is int and -_LARGEST < value < _LARGEST else None


def token_count(value: object) -> int | None:
    if type(value) is int and 0 <= value < _LARGEST:
        return value
    count = whole_number(value)
    return None if count is None or count < 0 else count
