"""The order in which a system reads and writes, where that is not the spoken one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from slt.core.engine import Engine
from slt.core.stored import Stored
from slt.decoder.order.reverse import ReversedEngine

if TYPE_CHECKING:
    from slt.decoder.order.moves import Rules


@dataclass(frozen=True)
class WordOrder:
    rules: "Rules | None" = None
    reverse: bool = False
    """The table and all language models run from right to left. The rules never do."""

    def around(self, engine: Engine) -> Engine:
        """The system's engine, for lattices and translations in spoken order."""
        engine = ReversedEngine(engine) if self.reverse else engine
        if self.rules is None:
            return engine
        from slt.decoder.order.engine import PreorderingEngine

        return PreorderingEngine(engine, self.rules)

    def store(self) -> Stored:
        parts = {self.rules.kind: self.rules.store()} if self.rules else {}
        return Stored({"reverse": self.reverse}, parts=parts)

    @classmethod
    def restore(cls, stored: Stored) -> "WordOrder":
        if not stored.parts:
            return cls(None, stored.settings["reverse"])
        from slt.decoder.order.tag_rules import TagRules
        from slt.decoder.order.tree_rules import TreeRules
        from slt.decoder.order.written_rules import WrittenRules

        ((kind, part),) = stored.parts.items()
        kinds: dict[str, Callable[[Stored], Rules]] = {
            TagRules.kind: TagRules.restore,
            TreeRules.kind: TreeRules.restore,
            WrittenRules.kind: WrittenRules.restore,
        }
        return cls(kinds[kind](part), stored.settings["reverse"])
