"""The real settings, in a scratch home with none of the developer's own variables."""

import atexit
import os
import shutil
import tempfile

for _name in list(os.environ):
    if _name.startswith(("DSH_", "DEEPSEEK_", "SENSORIUM_", "CLAUDE_", "CODEX_", "LC_", "LANGUAGE")):
        del os.environ[_name]

# The tests start the program hundreds of times, and each start would compile Django again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

_scratch = tempfile.mkdtemp(prefix="dsh-web-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ.update(DSH_HOME=_scratch, TZ="UTC", LANG="C.UTF-8")
if _url := os.environ.get("TEST_DATABASE_URL"):
    os.environ["DSH_WEB_DATABASE_URL"] = _url

from dsh_web.settings import *  # noqa: E402, F403
from dsh_web.settings import DATABASES  # noqa: E402

os.environ.pop("DSH_WEB_DATABASE_URL", None)
if not _url:  # a file, not memory, so that threads meet the real locks
    DATABASES["default"]["TEST"] = {"NAME": os.path.join(_scratch, "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
