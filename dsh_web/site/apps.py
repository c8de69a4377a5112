from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "dsh_web.site"

    def ready(self) -> None:
        from dsh_web.site import checks  # noqa: F401 - importing it registers them
