"""Saying no to a request, in terms that each protocol can put its own way."""

import contextlib
from collections.abc import Iterator

from parrotlet.errors import InputError


class RequestError(InputError):
    """The message may quote the request, so only the other fields are fit for the log."""

    def __init__(self, message: str, code: str = "invalid_value", param: str | None = None, status: int = 400) -> None:
        super().__init__(message)
        self.code, self.param, self.status = code, param, status

    def in_openai_form(self) -> dict[str, str | None]:
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        kind = "rate_limit_error" if self.status == 429 else kind
        return {"message": str(self), "type": kind, "param": self.param, "code": self.code}


def too_large(max_bytes: int) -> RequestError:
    return RequestError(f"a request may have at most {max_bytes:,} bytes", "request_too_large", status=413)


def stopping() -> RequestError:
    return RequestError("the server is stopping: try again soon", "stopping", status=503)


@contextlib.contextmanager
def blaming(param: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise RequestError(str(error), param=param) from None
