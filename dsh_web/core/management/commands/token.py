from typing import Any

from django.core.management import CommandParser

from dsh_web.core import commands, connection
from dsh_web.core.models import Token
from dsh_web.core.tokens import create_token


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
            self.say(connection.revoke(name))
