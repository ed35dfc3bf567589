"""How our commands parse their arguments and lay out their help."""

from typing import Any

from typer.core import TyperCommand, TyperGroup


class Command(TyperCommand):
    """A list option takes several values at once, so that `--text *.en` works."""

    def __init__(self, *arguments: Any, help: str, **settings: Any) -> None:
        unwrapped = help.replace("\n\nExample:", "\n\n\b\nExample:")  # so that it can be pasted
        super().__init__(*arguments, help=unwrapped, **settings)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        lists = {name for p in self.params if p.multiple for name in p.opts if name[0] == "-"}
        spelt_out: list[str] = []
        current = None
        for argument in args:
            if argument.startswith("-") and argument != "-":
                current = argument if argument in lists else None
            elif current and spelt_out[-1] != current:
                spelt_out.append(current)
            spelt_out.append(argument)
        return super().parse_args(ctx, spelt_out)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        names = (one.metavar if one.required else f"[{one.metavar}]" for one in self._arguments())
        return [*map(str, names), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Typer would show each argument with its Python type."""
        arguments = [(one.metavar, one.help) for one in self._arguments()]
        options = (one for one in self.get_params(ctx) if one.param_type_name == "option")
        _section(formatter, "Arguments", arguments)
        _section(formatter, "Options", [one.get_help_record(ctx) for one in options])

    def _arguments(self) -> list[Any]:
        return [one for one in self.params if one.param_type_name == "argument"]


class Group(TyperGroup):
    """Lists the commands under their headings, each with the whole of its first sentence."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[Any]] = {}
        for name, command in self.commands.items():
            heading = getattr(command, "rich_help_panel", None) or "Commands"
            sections.setdefault(heading, []).append((name, command.get_short_help_str(200)))
        for heading, rows in sections.items():
            _section(formatter, heading, rows)


def _section(formatter: Any, heading: str, rows: list[Any]) -> None:
    if shown := list(filter(None, rows)):
        with formatter.section(heading):
            formatter.write_dl(shown)
