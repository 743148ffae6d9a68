from types import SimpleNamespace

from nulltest.results.paired import Paired, Rate


def test_the_interval_of_a_change_in_a_share_stays_within_the_whole():
    def row(speaker, failures):
        return SimpleNamespace(speaker=speaker, failures=failures)

    pairs = [(row(speaker, left), row(speaker, 5)) for speaker, left in enumerate([0, 0, 0, 0, 1, 4])]
    as_share, as_rate = (
        Paired(pairs, True, "speaker").compare(
            Rate(lambda of: of.failures, lambda _: 5, 0.02, is_share=flag), 1
        )
        for flag in (True, False)
    )
    assert as_rate.interval[0] < -1
    assert as_share.interval == (-1, as_rate.interval[1])
    assert as_share.verdict == as_rate.verdict
