"""The pages outside the admin site: signing in, set-up, invitations and the Portal."""

from allauth.account import views as allauth
from django.urls import include, path, re_path

from governance.admin.review.views import portal
from governance.admin.sign_in import joining, passwords, sign_on

# allauth's routes are picked one by one. Those for signing up, changing an address and setting a
# first password stay out: each would let one company's sign-on provider take over an account.
_accounts = [
    path("login/", allauth.login, name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("reauthenticate/", allauth.reauthenticate, name="account_reauthenticate"),
    path("password/change/", passwords.change, name="account_change_password"),
    path("password/reset/", passwords.reset, name="account_reset_password"),
    path("password/reset/done/", allauth.password_reset_done, name="account_reset_password_done"),
    path(
        "password/reset/key/done/",
        allauth.password_reset_from_key_done,
        name="account_reset_password_from_key_done",
    ),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>[0-9A-Za-z-]+)/$",
        allauth.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("2fa/", include("allauth.mfa.urls")),
    path("sign-on/", sign_on.choose_company, name="sign_on"),
    path("sign-on/confirmed/", sign_on.confirmed, name="sign_on_confirmed"),
    path("sign-on/<slug:provider_id>/start/", sign_on.start, name="openid_connect_login"),
    path("sign-on/<slug:provider_id>/callback/", sign_on.callback, name="openid_connect_callback"),
]

urlpatterns = [
    path("accounts/", include(_accounts)),
    path("setup/<str:token>", joining.set_up, name="setup"),
    path("invitation/<str:token>", joining.accept_invitation, name="invitation"),
    path("portal/", portal.portal, name="portal"),
]
