"""The pages outside the admin site: signing in, set-up, invitations and the Portal."""

from allauth.account import views as allauth
from django.urls import path

from governance.admin.views import feedback, joining

# allauth's routes are picked one by one. Its sign-up and change-of-address pages stay out.
urlpatterns = [
    path("accounts/login/", allauth.login, name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/password/change/", allauth.password_change, name="account_change_password"),
    path("setup/<str:token>", joining.set_up, name="setup"),
    path("invitation/<str:token>", joining.accept_invitation, name="invitation"),
    path("portal/", feedback.portal, name="portal"),
]
