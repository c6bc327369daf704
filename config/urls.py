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

handler400 = "governance.admin.core.error_pages.bad_request"
handler403 = "governance.admin.core.error_pages.forbidden"
handler404 = "governance.admin.core.error_pages.not_found"
handler500 = "governance.admin.core.error_pages.server_error"
