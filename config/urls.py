from django.urls import include, path
from django.views.generic import RedirectView

from config.observing import probes
from governance.admin.site import site

urlpatterns = [
    path("api/v1/", include("governance.api.urls")),
    path("chat/", include("governance.webhooks.urls")),
    path("healthz", probes.healthz),
    path("readyz", probes.readyz),
    path("metrics", probes.metrics),
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", site.urls),
    path("", include("governance.admin.entrances")),
]

handler400 = "governance.admin.views.errors.bad_request"
handler403 = "governance.admin.views.errors.forbidden"
handler404 = "governance.admin.views.errors.not_found"
handler500 = "governance.admin.views.errors.server_error"
