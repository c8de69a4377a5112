import socket
import stat

import httpx

from tests.support import eventually
from tests.support.app import App, free_port


def test_a_first_start_runs_the_ticks_and_stops_cleanly(tmp_path):
    app = App(tmp_path)
    app.env |= {"DSH_WEB_PULSE_SECONDS": "0.2", "DSH_WEB_SETTLE_SECONDS": "0.5"}
    try:
        app.start()
        assert httpx.get(f"{app.url}/healthz").status_code == 200
        assert httpx.get(f"{app.url}/static/site.css").status_code == 200
        (app.workspace / "a.txt").touch()
        eventually(lambda: app.reading("workspace_pulse")["activity_level"] == 0.05)
        eventually((app.workspace / ".dsh" / "sensory" / "face.json").exists)
        assert "Ticks: on time" in app.run("status").stdout
        assert stat.S_IMODE((app.data / "connection.json").stat().st_mode) == 0o600
        assert stat.S_IMODE(app.data.stat().st_mode) == 0o700
        connection = app.connection
        assert app.stop() == 0
        assert f"Watching {app.workspace}" in app.server.output
        assert "Traceback" not in app.server.output
        assert app.start().connection == connection
    finally:
        app.close()


def test_a_second_serve_says_where_the_first_is(app):
    app.start()
    assert f"already running at {app.url}" in app.run("serve", "--port", free_port(), code=1).stderr


def test_a_taken_port_says_what_to_do(app):
    with socket.create_server(("127.0.0.1", app.port)):
        [line] = app.run("serve", "--port", app.port, code=1).stderr.splitlines()
    assert "--port" in line


def test_a_missing_workspace_is_one_line(app):
    [line] = app.run("serve", "--port", 0, "--workspace", "nowhere", code=1).stderr.splitlines()
    assert "no folder" in line


def test_the_fallback_workspace_warns(app):
    app.start("--no-browser").server.wait_for("No workspace is set")


def test_runserver_says_to_use_serve(app):
    assert "dsh-web serve" in app.run("runserver", code=1).stderr


def test_a_wrong_setting_is_named(app):
    app.env["DSH_WEB_PULSE_SECONDS"] = "soon"
    assert app.run("status", code=1).stderr.startswith("dsh-web: DSH_WEB_PULSE_SECONDS must be")


def test_an_oversized_body_is_refused_unread(app):
    app.start()
    with socket.create_connection(("127.0.0.1", app.port)) as client:
        client.sendall(b"POST /api/v1/events HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n\r\n")
        assert b" 413 " in client.recv(100)


def test_an_unreadable_folder_does_not_stop_the_scan(app):
    (app.workspace / "locked").mkdir(mode=0)
    (app.workspace / "seen.txt").touch()
    app.without_root_rights().start()
    eventually(lambda: app.reading("workspace_pulse")["file_count"] == 1)


def test_another_projects_variables_are_not_ours(app):
    theirs = f"127.0.0.1:{free_port()}"
    app.env |= {"CELERY_BROKER_URL": f"redis://{theirs}", "DATABASE_URL": f"postgres://{theirs}/theirs"}
    app.env["DJANGO_SETTINGS_MODULE"] = "theirs.settings"
    app.start()
    eventually(lambda: app.http.get(f"{app.url}/healthz").status_code == 200)


def test_a_command_wakes_workers_through_our_own_queue(app):
    assert app.python("from celery import current_app; print(current_app.conf.broker_url)").startswith("memory://")
