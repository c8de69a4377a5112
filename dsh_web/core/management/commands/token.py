from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from dsh_web.core import commands
from dsh_web.core.models import Token
from dsh_web.core.tokens import create_token, revoke_token


class Command(commands.Command):
    help = "Create or revoke an API token."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["create", "revoke"])
        parser.add_argument("name")
        parser.add_argument("--scope", choices=Token.Scope.values, default=Token.Scope.FULL.value)

    def handle(self, *, action: str, name: str, scope: str, **options: Any) -> None:
        if action == "create":
            self.say(create_token(name, scope))
        else:
            revoke_token(name)
            self.say(_("Revoked “%(name)s”.") % {"name": name})
