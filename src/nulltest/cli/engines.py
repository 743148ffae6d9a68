import json
import textwrap
from typing import Annotated

from typer import Argument

from nulltest.base.errors import InputError, suggestion


def command(
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="A built-in engine, to see its settings and caveats.")
    ] = None,
) -> None:
    """List the engines: whether each can run here, its licence, and how to get it.

    \b
    Examples:
      nulltest engines
      nulltest engines gtcrn
    """
    if name is None:
        _list_all()
    else:
        _describe(name)


def _describe(name: str) -> None:
    from nulltest.engines.availability import availability
    from nulltest.engines.registry import FOLDERS, built_ins

    specs = {listed: spec for kind in FOLDERS for listed, spec in built_ins(kind).items()}
    spec = specs.get(name.lower())
    if spec is None:
        raise InputError(f"No built-in engine is named '{name}'. {suggestion(name, specs)}")
    state, remedy = availability(spec)
    facts = {
        "State": f"{state}. {remedy}" if remedy else state,
        "Licence": spec.license,
        "Trained on": spec.trained_on,
        "Settings": ", ".join(f"{key}: {json.dumps(value)}" for key, value in spec.settings.items()),
        "Caveats": " ".join([spec.caveat or "", *spec.findings.values()]).strip(),
    }
    print(spec.label)
    for heading, fact in facts.items():
        if fact:
            print(_wrapped(fact, f"  {heading + ':':<12}"))


def _wrapped(text: str, lead: str) -> str:
    return textwrap.fill(
        text,
        106,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _list_all() -> None:
    from nulltest.engines.availability import availability
    from nulltest.engines.endpointers.settings import PRESETS, find_endpointer
    from nulltest.engines.registry import FOLDERS, built_ins, plug_ins

    flags = {
        "backend": "--backend",
        "detector": "--vad",
        "recognizer": "--stt",
        "turn model": "an endpointer's turn_model",
    }
    for kind in FOLDERS:
        print(f"{FOLDERS[kind].replace('_', ' ').capitalize()} ({flags[kind]})")
        specs = plug_ins(kind) | built_ins(kind)
        width = max(map(len, specs)) + 2
        for name, spec in specs.items():
            state, remedy = availability(spec)
            print(f"  {name:<{width}}{state:<24}{spec.license or 'licence not stated'}")
            if remedy:
                print(_wrapped(remedy, " " * 6))
        print()
    print("Endpointers (--endpointer)")
    for name in PRESETS:
        print(f"  {name:<16}{find_endpointer(name)[0].title}")
    print()
    print(
        "Your own engine is file.py:Class, module:Class or a YAML file. NAME:PATH gives a built-in other weights."
    )
    print("For one engine's settings and caveats, run: nulltest engines NAME")
