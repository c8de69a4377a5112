from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support import need

#: Chromium's own background requests resolve to nothing.
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
#: Each new window would load two pages for its address bar and start a spare process, which costs more than most tests.
#: This list replaces Playwright's own, so it repeats what matters of that.
UNUSED_FEATURES = [
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
    *("PaintHolding", "HttpsUpgrades", "MediaRouter", "OptimizationHints", "NetworkTimeServiceQuerying", "AimEnabled"),
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "LensOverlay", "PreconnectToSearch"),
]
FLAGS = [*OFFLINE, "--disable-gpu", f"--disable-features={','.join(UNUSED_FEATURES)}"]


@contextmanager
def chromium():
    program = need("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)
