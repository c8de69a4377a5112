from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from dsh_web.core.errors import Forbidden
from dsh_web.core.forms import SignInForm
from dsh_web.core.framing import trust_frame
from dsh_web.core.pages import Request, posted
from dsh_web.core.tokens import redeem_link

sign_in = LoginView.as_view(template_name="core/sign_in.html", form_class=SignInForm)


@login_not_required
@never_cache
@require_GET
def sign_in_with_link(request: HttpRequest, secret: str) -> HttpResponse:
    if user := redeem_link(secret):
        login(request, user)
        trust_frame(request)
    elif not request.user.is_authenticated:
        messages.error(request, _("That link has been used or has expired."))
        return redirect("sign-in")
    wanted = request.GET.get("next", "")
    return redirect(wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else "home")


@login_not_required
def admin_sign_in(request: HttpRequest) -> HttpResponse:
    """One door for passwords, where guessing is slowed."""
    if request.user.is_authenticated and not request.user.is_staff:
        raise Forbidden(_("This account has no staff status, so it cannot use the admin. The owner can give it that."))
    return redirect(reverse("sign-in", query=request.GET))


@require_http_methods(["GET", "POST"])
def password(request: Request) -> HttpResponse:
    # The old password is not asked for: a sign-in link is how a forgotten one is replaced.
    form = SetPasswordForm(request.user, posted(request))
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, _("The password is set."))
        return redirect("password")
    return render(request, "core/password.html", {"form": form})
