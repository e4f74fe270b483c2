"""Serves the review page to the tutor's own browser, and to nothing else.

The secret in the address keeps out other users of the machine and other web pages. The Host check
stops DNS rebinding, the Origin check forged requests, and the content policy framing and injected scripts.
"""

import hmac
import json
import re
import secrets
import sys
import threading
from collections.abc import Callable, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from typing import Any
from urllib.parse import parse_qsl

from grader.core.errors import GraderError
from grader.review import views
from grader.review.marking import NotSavedError, Review

_LARGEST_REQUEST = 100_000
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")
_SCRIPT = Path(__file__).with_name("templates") / "review.js"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _RejectedError(Exception):
    def __init__(self, status: HTTPStatus) -> None:
        super().__init__(status)
        self.status = status


class ReviewServer(ThreadingHTTPServer):
    # On Windows this option would let another program take over the port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, review: Review, port: int, warn: Callable[[str], None]) -> None:
        self.review, self.warn = review, warn
        self.token = secrets.token_urlsafe(24)
        self.lock = threading.Lock()
        self.closed = False
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise GraderError(
                f"port {port} cannot be used: {error.strerror}. Choose another --port"
            ) from None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}/{self.token}/"

    def server_bind(self) -> None:
        # HTTPServer would look up this machine's name, which can take many seconds without a network.
        TCPServer.server_bind(self)

    def server_close(self) -> None:
        """Waits for a mark that is being saved, and lets no other follow."""
        with self.lock:
            self.closed = True
        super().server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that hangs up is no fault."""
        if not isinstance(fault := sys.exception(), OSError):
            self.warn(f"a request failed: {fault!r}")


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30

    def do_GET(self) -> None:
        self._respond(self._get)

    def do_POST(self) -> None:
        self._respond(self._post)

    def log_message(self, format: str, *args: Any) -> None:
        """Every address holds the token."""

    def _respond(self, serve: Callable[[str, Mapping[str, Any]], tuple[str, str]]) -> None:
        review, status = self.server.review, HTTPStatus.OK
        try:
            route, fields = self._admitted()
            with self.server.lock:
                if self.server.closed:
                    raise _RejectedError(HTTPStatus.SERVICE_UNAVAILABLE)
                kind, body = serve(route, fields)
        except _RejectedError as rejection:
            status, kind, body = rejection.status, "text/plain", review.language.say("review.rejected")
        except NotSavedError as refusal:
            status = HTTPStatus.CONFLICT
            kind, body = _json({"error": review.language.note(refusal.reason), "key": refusal.reason.key})
        except Exception as fault:  # The tutor must hear of any failure, or a mark is lost unnoticed.
            cause = str(fault) if isinstance(fault, GraderError) else repr(fault)
            self.server.warn(cause)
            status = HTTPStatus.INTERNAL_SERVER_ERROR
            kind, body = _json(
                {"error": review.language.say("review.see_terminal") if review.hides_names else cause}
            )
        self._send(status, kind, body.encode("utf-8", "replace"))
        if self.server.closed:
            threading.Thread(target=self.server.shutdown, daemon=True).start()

    def _admitted(self) -> tuple[str, Mapping[str, Any]]:
        body = self._body()
        host = self.headers.get("Host", "")
        origin = self.headers.get("Origin", "" if self.command == "POST" else f"http://{host}")
        path, _, query = self.path.partition("?")
        token, slash, route = path.removeprefix("/").partition("/")
        if not (
            _LOOPBACK.fullmatch(host)
            and origin == f"http://{host}"
            and hmac.compare_digest(token.encode("utf-8", "replace"), self.server.token.encode())
            and slash
        ):
            raise _RejectedError(HTTPStatus.FORBIDDEN)
        if self.command == "GET":
            return route, dict(parse_qsl(query))
        try:
            fields = json.loads(body)
        except (ValueError, RecursionError):
            fields = None
        if self.headers.get_content_type() != "application/json" or not isinstance(fields, dict):
            raise _RejectedError(HTTPStatus.BAD_REQUEST)
        return route, fields

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if not re.fullmatch(r"[0-9]{1,9}", length) or int(length) > _LARGEST_REQUEST:
            raise _RejectedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        return self.rfile.read(int(length))

    def _get(self, route: str, fields: Mapping[str, Any]) -> tuple[str, str]:
        review = self.server.review
        if route == "":
            return "text/html", views.page(review)
        if route == "review.js":
            return "text/javascript", _SCRIPT.read_text("utf-8")
        if route == "queue":
            review.reload()
            return _json(
                views.queue(review, fields.get("step") if fields.get("step") in review.steps else None)
            )
        if route == "answer":
            return _json(views.shown(review, review.answer(*self._which(fields))))
        raise _RejectedError(HTTPStatus.NOT_FOUND)

    def _post(self, route: str, fields: Mapping[str, Any]) -> tuple[str, str]:
        review = self.server.review
        if route == "finish":
            self.server.closed = True
            return _json({})
        if route not in ("mark", "withdraw"):
            raise _RejectedError(HTTPStatus.NOT_FOUND)
        number, step = self._which(fields)
        if route == "mark":
            review.save(number, step, *(_text(fields, key) for key in ("revision", "points", "comment")))
        else:
            review.withdraw(number, step, _text(fields, "revision"))
        return _json(views.saved(review, review.answer(number, step)))

    def _which(self, fields: Mapping[str, Any]) -> tuple[int, str]:
        number, step, review = _text(fields, "number"), _text(fields, "step"), self.server.review
        if (
            not re.fullmatch(r"[0-9]{1,9}", number)
            or int(number) >= len(review.rows)
            or step not in review.steps
        ):
            raise _RejectedError(HTTPStatus.NOT_FOUND)
        return int(number), step

    def _send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        content = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | content).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def _json(data: views.Json) -> tuple[str, str]:
    return "application/json", json.dumps(data)


def _text(fields: Mapping[str, Any], key: str) -> str:
    if not isinstance(value := fields.get(key), str):
        raise _RejectedError(HTTPStatus.BAD_REQUEST)
    return value
