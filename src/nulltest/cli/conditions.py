def command() -> None:
    """List the preset conditions, and the steps that your own can chain.

    \b
    Example:
      nulltest conditions
    """
    from nulltest.conditions.condition import find_condition, preset_names
    from nulltest.conditions.steps import STEPS
    from nulltest.data.sounds import choose_sounds

    sounds = choose_sounds()
    conditions = list(map(find_condition, preset_names()))
    for_calls = [each for each in conditions if each.finds_speech]
    print("Conditions (--condition)")
    for condition in [*(each for each in conditions if not each.finds_speech), *for_calls]:
        if condition is for_calls[0]:
            print("\nWhat goes wrong on calls. On your own, these apply to the caller's side")
        restricted = [sound.name for sound in condition.collections(sounds) if sound.non_commercial]
        print(
            f"  {condition.name:<22}{condition.description}"
            + "".join(f" ({name}: non-commercial)" for name in restricted)
        )
        if condition.blocked:
            print(f"{'':<24}Blocked. {condition.blocked}")
    print("\nSteps, for a YAML file of your own, with their settings and defaults")
    for name, step in STEPS.items():
        settings = [
            key if field.is_required() or field.default is None else f"{key}: {field.default}"
            for key, field in step.model_fields.items()
        ]
        print(f"  {name:<22}{', '.join(settings)}".rstrip())
