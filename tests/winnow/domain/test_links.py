from winnow.domain.links import covering_domains


def test_a_muted_domain_covers_itself_and_what_is_under_it_and_the_widest_comes_first():
    muted = ["news.example.com", "ample.com", "example.com", "sport.news.example.com"]
    assert covering_domains(muted, "news.example.com") == ["example.com", "news.example.com"]
    assert covering_domains(muted, "") == []
