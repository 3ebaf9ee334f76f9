import pytest

from oov_vectors.text.cases import in_case_of


@pytest.mark.parametrize(
    ("typo", "key", "expected"),
    [
        ("iPhoen", "iphone", "iPhone"),
        ("ihPone", "iphone", "iPhone"),
        ("iOhone", "iphone", "iPhone"),
        ("YouTbue", "Youtube", "YouTube"),
        ("YuTube", "youtube", "YouTube"),
        ("McDonnalds", "mcdonalds", "McDonalds"),
        ("O'Conor", "o'connor", "O'Connor"),
        ("DELIVRYs", "deliverys", "DELIVERYs"),
        ("ВКонтатке", "вконтакте", "ВКонтакте"),
        ("Youtbue", "YouTube", "YouTube"),
        ("youtbue", "YouTube", "youtube"),
        ("Recieve", "receive", "Receive"),
        ("STRASE", "Straße", "STRASSE"),
        ("οδόοος", "Οδός", "οδός"),
        ("कितबा", "किताब", "किताब"),
    ],
)
def test_a_correction_has_the_writers_capitals(typo, key, expected):
    assert in_case_of(typo, key) == expected


def test_turkish_keeps_its_dots():
    typos = ["İZMİİR", "İzmiir", "izmiir"]
    for key in ("izmir", "İzmir"):
        assert [in_case_of(typo, key, "tr") for typo in typos] == ["İZMİR", "İzmir", "izmir"]
