"""Makes each input once before any engine runs, which fetches what is needed and finds every bad file."""

from collections.abc import Sequence

from nulltest.base.errors import InputError, raise_problems
from nulltest.data.corpus import Clip
from nulltest.run import keys
from nulltest.run.inputs import Input
from nulltest.run.pool import Worker
from nulltest.run.session import Session


def check_inputs(session: Session, inputs: Sequence[Input]) -> None:
    """Fills in the facts of those that lack them."""

    def check(_: Worker, item: Input) -> str | None:
        try:
            item.known_facts = session.cache.get_or_make(keys.facts(item), item.measure)
            item.clip.check_labels(item.facts.seconds)
            if item.clip.clean:
                clean_digest(session, item.clip)
        except InputError as error:
            return str(error)
        return None

    if unchecked := [item for item in inputs if item.known_facts is None]:
        # An input that the cache has never seen is likely to need engine calls.
        first = unchecked[: len(session.pool.workers)]
        session.expect_work(sum(_is_new(session, item) for item in first))
        found = session.map("Preparing audio", check, unchecked)
        raise_problems(sorted(problem for _, problem in found if problem))


def _is_new(session: Session, item: Input) -> bool:
    try:
        return session.cache.get(keys.facts(item)) is None
    except InputError:
        return False  # Its check names the problem, with all the others.


def clean_digest(session: Session, clip: Clip) -> str:
    return session.cache.get_or_make(keys.clean_speech(clip), lambda: clip.clean_speech().digest())
