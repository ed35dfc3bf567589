"""`slt add-neural`."""

from typing import Annotated

from typer import Argument, Option

from slt.cli import options
from slt.core.progress import log


def add_neural(
    source: options.SourceLanguage,
    target: options.TargetLanguage,
    output: options.NewModel,
    network: Annotated[
        str | None,
        Argument(
            metavar="NAME|FOLDER",
            help="A Hugging Face model: Marian, NLLB, M2M-100, T5, or a causal language model for "
            "rescoring. By default, the pair's OPUS-MT model.",
        ),
    ] = None,
    prompt: Annotated[
        str | None,
        Option(metavar="TEXT", help="What a fine-tuned T5 expects before each sentence."),
    ] = None,
) -> None:
    """Make a model from a pretrained network, or add one to a model.

    Example: slt add-neural -s en -t de -o en-de
    """
    from slt.model.model import NETWORK
    from slt.model.networks import add_network

    component = add_network(output, network, source, target, prompt)
    log.info(f"Wrote the {'network' if component == NETWORK else 'language model'} to {output}.")
