"""The admin site's addresses, which each feature lists for itself."""

from django.urls import include, path
from django.views.generic import RedirectView

urlpatterns = [
    path(
        "login/",
        RedirectView.as_view(pattern_name="account_login", query_string=True),
        name="login",
    ),
    path("", include("governance.admin.company.urls")),
    path("", include("governance.admin.importing.urls")),
    path("", include("governance.admin.items.urls")),
    path("", include("governance.admin.outcomes.urls")),
    path("", include("governance.admin.oversight.urls")),
    path("", include("governance.admin.review.urls")),
    path("", include("governance.admin.sources.urls")),
]
