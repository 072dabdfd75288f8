"""Models as files: NumPy archives of weights with a JSON description, and no pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any, cast

import numpy as np

from hearthbeat.activities.episodes import Activity
from hearthbeat.activities.event_inputs import NEARBY_INPUTS, all_inputs
from hearthbeat.activities.general import general_scores
from hearthbeat.activities.minute_inputs import INPUTS
from hearthbeat.activities.own import OwnRecogniser, own_scores
from hearthbeat.detectors.calibration import LANDMARKS
from hearthbeat.detectors.expected import Expected, Moments
from hearthbeat.detectors.weighing import VerdictModel, weigh
from hearthbeat.errors import InputError
from hearthbeat.folders import file_stem, private_folder, write_whole
from hearthbeat.networks.layers import Weights
from hearthbeat.routine.stretches import COLUMNS, ROWS
from hearthbeat.routine.usual import MIN_DAYS_OF_A_FIGURE
from hearthbeat.sources.home import Home
from hearthbeat.sources.reading import PathLike
from hearthbeat.watch.silence_inputs import AT_START, BY_STEP
from hearthbeat.watch.survival import StillnessModel, ending_odds

# By kind, so that an earlier release still opens the kinds that it knows.
FORMATS = {"general": 1, "own": 1, "verdict": 2, "stillness": 3}
GENERAL, VERDICT, STILLNESS = "general.npz", "verdict.npz", "stillness.npz"
SHARED = ("spreads", "tails", "landmarks")  # of a verdict model, stored after its networks
MAX_UNPACKED_BYTES = 64 * 2**20
DAMAGED = (
    OSError,
    zipfile.BadZipFile,
    zlib.error,
    ArithmeticError,
    LookupError,
    TypeError,
    ValueError,
)
ONE_OF_EACH = {
    dict: "general recognisers",
    VerdictModel: "verdict models",
    StillnessModel: "stillness models",
}
DESCRIBED = [field.name for field in fields(OwnRecogniser) if field.name != "networks"]


@dataclass(frozen=True, repr=False)
class Models:
    """Where there is no `general` recogniser, `verdict` or `stillness`, the shipped one is used."""

    general: Weights | None = None
    own: tuple[OwnRecogniser, ...] = ()
    verdict: VerdictModel | None = None
    stillness: StillnessModel | None = None

    def own_for(self, home: Home) -> OwnRecogniser | None:
        """Of those taught on these sensors, the one of this name or else the only one."""
        suited = [own for own in self.own if own.suits(home)]
        named = [own for own in suited if own.home.lower() == home.name.lower()] or suited
        return named[0] if len(named) == 1 else None

    def for_each(self, homes: Sequence[Home]) -> list["Models"]:
        """Homes with one kit have the same sensors, so among several only the name counts."""
        given = []
        for home in homes:
            own = self.own_for(home)
            if own and own.home.lower() != home.name.lower() and sum(map(own.suits, homes)) > 1:
                own = None
            given.append(Models(self.general, (own,) if own else (), self.verdict, self.stillness))
        return given

    def write(self, folder: PathLike) -> None:
        """Other homes' recognisers in the folder stay as they are."""
        folder = private_folder(folder)
        if self.general:
            _write(folder / GENERAL, {"kind": "general"}, [self.general])
        if verdict := self.verdict:
            about = {name: getattr(verdict, name) for name in ("level", "homes", "kinds")}
            shared = {name: getattr(verdict, name) for name in SHARED}
            _write(folder / VERDICT, {"kind": "verdict", **about}, [*verdict.networks, shared])
        if stillness := self.stillness:
            _write(
                folder / STILLNESS,
                {"kind": "stillness", "homes": stillness.homes},
                stillness.networks,
            )
        for own in self.own:
            about = {"kind": "own"} | {name: getattr(own, name) for name in DESCRIBED}
            _write(folder / f"{file_stem(own.home.lower())}.npz", about, own.networks)

    def __repr__(self) -> str:
        names = [name for name in ("general", "verdict", "stillness") if getattr(self, name)]
        names += [own.home for own in self.own]
        return f"<Models: {', '.join(names)}>"


def _write(path: Path, about: dict[str, Any], networks: list[Weights]) -> None:
    arrays = {f"{n}/{name}": w for n, weights in enumerate(networks) for name, w in weights.items()}
    description = json.dumps({"format": FORMATS[about["kind"]], "networks": len(networks), **about})
    archive = io.BytesIO()
    np.savez_compressed(archive, about=np.array(description), **arrays)
    write_whole(path, archive.getvalue())


def _usable(scores: Any, classes: int) -> None:
    if scores.shape != (1, classes) or not np.isfinite(scores).all():
        raise ValueError


def _verdict(about: dict[str, Any], networks: list[Weights]) -> VerdictModel:
    model = VerdictModel(
        networks=networks[:-1],
        level=float(about["level"]),
        homes=list(map(str, about["homes"])),
        kinds=list(map(str, about["kinds"])),
        **{name: networks[-1][name] for name in SHARED},
    )
    shapes = {"spreads": (len(ROWS), 5), "tails": (2, len(ROWS), 2), "landmarks": (len(LANDMARKS),)}
    arrays = [array for weights in networks for array in weights.values()]
    if not (
        all(networks[-1][name].shape == shape for name, shape in shapes.items())
        and all(np.isfinite(array).all() for array in arrays)
        and model.tails.min() > 0
        and np.diff(model.landmarks).min() >= 0
    ):
        raise ValueError
    roots = np.ones((MIN_DAYS_OF_A_FIGURE, len(ROWS), len(COLUMNS)), "f")
    odds = weigh(roots[0], Expected.of(Moments.of(roots), model.spreads), model).odds
    _usable(np.array([[odds, model.level]]), 2)
    return model


def _stillness(about: dict[str, Any], networks: list[Weights]) -> StillnessModel:
    for weights in networks or [{}]:
        inputs = np.ones((1, 1, AT_START), "f"), np.ones((1, 2, BY_STEP), "f")
        _usable(ending_odds(weights, *inputs), 2)
    return StillnessModel(networks, list(map(str, about["homes"])))


def _read(path: Path) -> Weights | OwnRecogniser | VerdictModel | StillnessModel:
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_UNPACKED_BYTES // 2**20} MiB.")
    with np.load(path, allow_pickle=False) as arrays:
        about = json.loads(arrays["about"].item())
        if about["format"] > max(FORMATS.values()):
            raise InputError(f"{path} was made by a later Hearthbeat; upgrade, or train again.")
        networks: list[Weights] = [{} for _ in range(min(about["networks"], len(arrays)))]
        for key in arrays.keys() - {"about"}:
            number, name = key.split("/")
            networks[int(number)][name] = arrays[key]
    # A trial run finds what is missing or misshapen now, and not in the middle of an analysis.
    if about["kind"] == "verdict":
        return _verdict(about, networks)
    if about["kind"] == "stillness":
        return _stillness(about, networks)
    if about["kind"] == "general":
        _usable(general_scores(networks[0], np.ones((1, INPUTS), "f")), len(Activity))
        _usable(networks[0]["shares"][None], len(Activity))
        return networks[0]
    own = OwnRecogniser(**{name: about[name] for name in DESCRIBED}, networks=networks)
    for weights in networks or [{}]:
        words, taken = len(own.vocabulary), weights["input"].shape[1]
        inputs = np.ones((1, NEARBY_INPUTS if taken == NEARBY_INPUTS else all_inputs(words)), "f")
        _usable(own_scores(weights, np.array([words]), inputs), len(own.labels))
    return own


def load_models(folder: PathLike) -> Models:
    own, shared = [], dict[type, Any]()
    for path in [Path(folder)] if Path(folder).is_file() else sorted(Path(folder).glob("*.npz")):
        try:
            model = _read(path)
        except InputError:
            raise
        except DAMAGED:
            raise InputError(
                f"{path} is not a model from `hearthbeat train`, or is damaged."
            ) from None
        if isinstance(model, OwnRecogniser):
            own.append(model)
        elif shared.setdefault(type(model), model) is not model:
            raise InputError(f"{folder} holds two {ONE_OF_EACH[type(model)]}; keep one.")
    if not (own or shared):
        raise InputError(f"{folder} holds no models; `hearthbeat train` makes them.")
    return Models(
        shared.get(dict), tuple(own), shared.get(VerdictModel), shared.get(StillnessModel)
    )


def given_models(models: Models | PathLike | None) -> Models:
    return models if isinstance(models, Models) else load_models(models) if models else Models()


@cache
def _shipped(package: str, name: str) -> Models:
    with as_file(files(f"hearthbeat.{package}") / name) as path:
        return load_models(path)


def shipped_general() -> Weights:
    return _shipped("activities", GENERAL).general or {}


def shipped_verdict() -> VerdictModel:
    return cast(VerdictModel, _shipped("detectors", VERDICT).verdict)


def shipped_stillness() -> StillnessModel:
    return cast(StillnessModel, _shipped("watch", STILLNESS).stillness)
