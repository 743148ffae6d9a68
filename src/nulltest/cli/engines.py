import textwrap


def command() -> None:
    """List the engines: whether each can run here, its licence, and how to get it.

    \b
    Example:
      nulltest engines
    """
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
                print(
                    textwrap.indent(
                        textwrap.fill(remedy, 100, break_long_words=False, break_on_hyphens=False), " " * 6
                    )
                )
        print()
    print("Endpointers (--endpointer)")
    for name in PRESETS:
        print(f"  {name:<16}{find_endpointer(name)[0].title}")
    print()
    print(
        "Your own engine is file.py:Class, module:Class or a YAML file. NAME:PATH gives a built-in other weights."
    )
