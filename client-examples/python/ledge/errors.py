"""The server's refusals."""
from enum import IntEnum


class Code(IntEnum):
    INVALID_ARGUMENT = 3
    NOT_FOUND = 5
    ALREADY_EXISTS = 6
    PERMISSION_DENIED = 7
    LIMIT_REACHED = 8
    WRONG_STATE = 9
    UNKNOWN_METHOD = 12
    UNAVAILABLE = 14
    DAMAGED_DATA = 15
    UNAUTHENTICATED = 16


class LedgeError(Exception):
    """The server refused a call. Nothing changed, and the connection is still open."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} (code {self.code})"
