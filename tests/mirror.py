"""A download server on loopback, which can misbehave."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Mirror(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.files, self.asked = {}, []
        self.fault = None  # "cut" or "stall", halfway through each file
        self.released = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if (data := self.server.files.get(self.path)) is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(data[: len(data) // 2])
            if self.server.fault == "stall":
                self.server.released.wait(60)
            if self.server.fault != "cut":
                self.wfile.write(data[len(data) // 2 :])

    def log_message(self, *_):
        pass
