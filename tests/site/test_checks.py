from django.core import checks


def ours():
    return [message.id for message in checks.run_checks() if message.id.startswith("dsh_web")]


def test_an_open_data_folder_and_redis_without_postgresql(settings):
    settings.DATA_DIR.chmod(0o700)
    assert ours() == []
    settings.DATA_DIR.chmod(0o755)
    settings.REDIS_URL = "redis://127.0.0.1:1"
    assert sorted(ours()) == ["dsh_web.W001", "dsh_web.W002"]
