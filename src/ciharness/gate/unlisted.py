"""Pages that an app links to and that none of its features lists."""

from collections.abc import Iterable

from ciharness.browser import login, words
from ciharness.browser.addresses import matches, page_of, url_of
from ciharness.browser.snapshot import Widget
from ciharness.gate.site import Site
from ciharness.gate.site_map import NO_PAGE
from ciharness.model.app_file import Scope


def unlisted_pages(site: Site, scope: Scope, widgets: Iterable[Widget]) -> set[str]:
    """The start page usually only forwards, and the login's page is used by every run."""
    listed = [route for each in (scope, *site.app.features.values()) for route in each.routes]
    listed += [site.app.start, login.form_of(site).route]
    links = [w.href for w in widgets if w.href.startswith(url_of(site.url, "/")) and not words.says(w, words.LOGOUT)]
    pages = {page_of(link) for link in links if not any(matches(route, link) for route in listed)}
    return {page for page in pages if not NO_PAGE.search(page) and not page.startswith("/api/")}
