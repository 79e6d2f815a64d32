"""Whatever is typed or linked gets a sound answer or a refusal, and never a crash."""

from contextlib import suppress
from ipaddress import ip_address

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.handlers.settings.time_zones import find_zone
from tests.support.factories.world import NOW
from winnow.app.listen_address import Address
from winnow.domain.links import canonical_link, domain_of
from winnow.domain.notifications import zone_named
from winnow.ingest.addresses import host_of
from winnow.ingest.errors import SourceError
from winnow.ingest.http.redirects import follow
from winnow.ingest.parse.links import safe_link

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.characters(codec="utf-8"), max_size=10).map(
        "".join
    )


addresses = made_of("http://", "//", "a.test", "xn--", "[::1]", "%00", "80", *"./:@[]%?#=&\\ ß℀²")


@seeded
@given(addresses)
def test_a_link_is_dropped_or_has_a_site(reference):
    if link := safe_link(reference, "http://a.test/"):
        assert link.startswith(("http://", "https://"))
        assert canonical_link(link)
        assert "@" not in domain_of(link)


@seeded
@given(addresses)
def test_a_redirect_takes_a_password_to_no_other_host(location):
    with suppress(SourceError):
        target = follow("http://me:hunter2@a.test/feed", location)
        assert "hunter2" not in target or host_of(target).name == "a.test"


@seeded
@given(made_of("utc", "msk", "pm", "14", "30", "99", *"+-−:.,05 ١"))
def test_a_time_zone_that_is_found_can_be_used(text):
    if zone := find_zone(text, NOW):
        assert NOW.astimezone(zone_named(zone)) == NOW


@seeded
@given(st.ip_addresses(), st.integers(1, 65535))
def test_a_listening_address_is_read_as_it_is_printed(host, port):
    read = Address.parse(str(Address(str(host), port)))
    assert (ip_address(read.host), read.port) == (host, port)
