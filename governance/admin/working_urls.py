"""The pages for documents, tasks and profiles."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
