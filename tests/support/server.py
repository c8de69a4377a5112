"""A small HTTP server on loopback, for scripted models to stand on."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        self.raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ConnectionError):
            self.server.owner.handle(self, json.loads(self.raw or "{}"))

    do_POST = do_GET

    def begin(self, status=200, kind="text/event-stream"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()

    def answer(self, body, status=200):
        self.begin(status, "application/json")
        self.wfile.write(json.dumps(body).encode())

    def event(self, data, name=None):
        text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
        self.wfile.write(((f"event: {name}\n" if name else "") + f"data: {text}\n\n").encode())

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


class Scripted:
    def __enter__(self):
        self.closing = threading.Event()
        self.server = Server(("127.0.0.1", 0), Handler)
        self.server.owner = self
        self.origin = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()
