"""What the apps' views share."""

from django.contrib.auth.models import User
from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails


class Request(HttpRequest):
    """A request that has passed our middleware."""

    user: User
    htmx: HtmxDetails
