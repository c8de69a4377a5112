import os
import sys
import threading
import webbrowser


def open_in_browser(url: str) -> None:
    # With no desktop, `webbrowser` would start a text browser in the terminal and use the link up.
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        threading.Thread(target=webbrowser.open, args=[url]).start()
