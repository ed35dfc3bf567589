"""`slt import-moses`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from slt.cli import options
from slt.core.progress import log


def import_moses(
    ini: Annotated[Path, Argument(metavar="INI", help="The moses.ini of a phrase-based system.")],
    source: options.SourceLanguage,
    target: options.TargetLanguage,
    output: options.NewModel,
) -> None:
    """Make a model folder of a Moses system's text tables, ARPA models and weights.

    Example: slt import-moses moses.ini -s es -t en -o es-en
    """
    from slt.model import moses_import
    from slt.model.folder import check_destination
    from slt.model.model import save_model

    check_destination(output)
    translation = moses_import.import_moses(ini, source, target)
    save_model(output, {"command": "import-moses", "files": [ini.name]}, translation)
    log.info(f"Wrote {output}: {len(translation.system.table):,} phrase pairs.")
