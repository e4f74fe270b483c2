import random
from contextlib import suppress

import click

from grader.authoring.practice import Practice, choose
from grader.authoring.shelf import Shelf
from grader.cli import terminal
from grader.core.errors import GraderError
from grader.exercise.variants.drawing import sample
from grader.render.text.prose import Prose


@click.command("practice")
@click.argument("topic")
@click.option("--language", metavar="CODE", help="en or de.")
@click.option("--seed", type=int, help="The same exercise and numbers each time.")
def command(topic: str, language: str | None, seed: int | None) -> None:
    """Practise with fresh numbers and instant feedback. No course is needed.

    TOPIC is a topic or an exercise from `grader list`.
    """
    shelf, rng = Shelf.here(), random.Random(seed)
    try:
        exercises = choose(shelf, topic)
    except GraderError:
        exercises = choose(Shelf.here(bundled=True), topic)
    variant = sample(rng.choice(exercises), rng.getrandbits(64), shelf.digits)
    with suppress(EOFError, KeyboardInterrupt):
        Practice(
            Prose(variant, shelf.language(language)), terminal.say, lambda name: input(f"{name} = ")
        ).run()
