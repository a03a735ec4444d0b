"""The inputs of a format and of any number of generators, taken together."""

from collections.abc import Iterator

from permsmith._core.errors import InvalidInput
from permsmith.judge.custom.generator import GeneratedInputs, Printed
from permsmith.problems.protocol import Case, Edit, Inputs


class Sources(Inputs):
    """Whatever fits the format is edited by it, wherever it came from."""

    lists_plainest_first = False

    def __init__(
        self, formatted: Inputs | None, generators: list[GeneratedInputs], sizes: range
    ) -> None:
        self._formatted, self._generators, self.sizes = formatted, generators, sizes
        self.is_listable = formatted is not None
        self.size_name = formatted.size_name if formatted else "SIZE" * bool(generators)
        self._makers: dict[str, tuple[Inputs, str]] = {}
        if formatted:
            self._makers = {shape: (formatted, shape) for shape in formatted.shapes}
        for number, generator in enumerate(generators, 1):
            prefix = f"generator-{number}-" if formatted or len(generators) > 1 else ""
            self._makers |= {prefix + shape: (generator, shape) for shape in generator.shapes}
        self.shapes = dict.fromkeys(self._makers, "")
        self.usual_shapes = [
            name for name, (source, shape) in self._makers.items() if shape in source.usual_shapes
        ]
        self.easy_shape = next(iter(self._makers), "")
        if formatted and formatted.easy_shape in self._makers:
            self.easy_shape = formatted.easy_shape
        self._misfits: dict[Inputs, str] = {}

    def every(self, n: int) -> Iterator[Case]:
        assert self._formatted
        for case in self._formatted.every(n):
            self.caveat = self._formatted.caveat
            yield case

    def small_values(self) -> Iterator[Case]:
        return self._formatted.small_values() if self._formatted else iter(())

    def generate(self, shape: str, n: int, seed: int) -> Case:
        source, own_shape = self._makers[shape]
        return self._understood(source, source.generate(own_shape, n, seed))

    def largest(self, shape: str, seed: int) -> Case:
        source, own_shape = self._makers[shape]
        return self._understood(source, source.largest(own_shape, seed))

    def read(self, text: bytes) -> Case:
        if self._formatted:
            return self._formatted.read(text)
        return Printed(text, self.likely_size(text))

    def edits(self, case: Case) -> Iterator[Edit]:
        if isinstance(case, Printed):
            if not case.parsed:
                return case.source.edits(case) if case.source else iter(())
            case = case.parsed
        assert self._formatted
        return self._formatted.edits(case)

    def doubts(self, failed: Case | None) -> list[str]:
        doubts = list(self._misfits.values())
        if isinstance(failed, Printed) and failed.source and not failed.parsed:
            return doubts + failed.source.doubts(failed)
        if isinstance(failed, Printed) and failed.source:
            return doubts + failed.source.unsteadiness(failed)
        if not failed:
            doubts += [doubt for generator in self._generators for doubt in generator.doubts(None)]
        return doubts

    def _understood(self, source: Inputs, case: Case) -> Case:
        if self._formatted and isinstance(case, Printed):
            try:
                case.parsed = self._formatted.read(case.text)
                case.n = case.parsed.n
            except InvalidInput as error:
                name = case.origin or "a generator"
                doubt = (
                    f"the output of {name} does not fit the format, so it cannot be shrunk: {error}"
                )
                self._misfits.setdefault(source, doubt)
        return case
