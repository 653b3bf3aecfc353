"""Sites on a loopback port. The server forwards nothing, so a browser that has it as proxy is confined."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

from g6_synth_browser.site.model import Site, Tables
from g6_synth_browser.site.pages import Request, Response, respond

_LONGEST_POST = 100_000


@dataclass(frozen=True)
class StoredSite:
    """A site whose tables are kept in `state`, where a verifier reads them. Deleting that resets the site."""

    site: Site
    state: Path

    def tables(self) -> Tables:
        return json.loads(self.state.read_bytes()) if self.state.exists() else self.site.fresh_tables()

    def respond(self, request: Request) -> Response:
        tables = self.tables()
        response = respond(self.site, tables, request)
        if request.posted is not None:
            staging = self.state.with_suffix(".tmp")
            staging.write_text(json.dumps(tables))
            staging.replace(self.state)
        return response


class SiteServer(ThreadingHTTPServer):
    """Serves each of `sites` under its own host name."""

    request_queue_size = 64

    def __init__(self, *sites: StoredSite, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.sites = {stored.site.host: stored for stored in sites}
        self.lock = threading.Lock()

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: SiteServer

    def handle(self) -> None:
        with suppress(ConnectionError):  # A browser drops connections that it no longer needs.
            super().handle()

    def do_GET(self) -> None:
        self._answer(None)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or len(length) > 9 or int(length) > _LONGEST_POST:
            self.send_error(413)
            return
        self._answer(dict(parse_qsl(self.rfile.read(int(length)).decode(errors="replace"))))

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""

    def _answer(self, posted: dict[str, str] | None) -> None:
        host = self.headers.get("Host", "")
        stored = self.server.sites.get(host)
        if stored is None:
            self.send_error(403, "Only the task's own site can be reached")
            return
        # A proxy is sent the whole address, and a server only the path.
        target = self.path.removeprefix(f"http://{host}")
        with self.server.lock:
            response = stored.respond(Request(target, self.headers.get("Cookie", ""), posted))
        body = response.html.encode()
        self.send_response(response.status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        if response.location:
            self.send_header("Location", response.location)
        if response.cookie:
            self.send_header("Set-Cookie", f"{response.cookie}; Path=/; HttpOnly")
        self.end_headers()
        self.wfile.write(body)
