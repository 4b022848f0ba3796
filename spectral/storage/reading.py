"""Read a saved fit of any format into an `Archive`, or say what is wrong with it."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from spectral.model.parts import Parts
from spectral.storage.archive import FORMAT, Archive
from spectral.storage.legacy import FIRST_VERSION, MIGRATIONS, from_channel_shapes


def read_archive(source: Any) -> Archive:
    """Read a ``DataTree``, or the netCDF file to which one was saved."""
    tree = _load(source) if isinstance(source, str | PathLike) else source
    settings = _settings(tree)
    if settings["format"] not in (FORMAT, *MIGRATIONS):
        raise ValueError("this fit was saved by a newer version of spectral; upgrade to open it")
    groups = Parts(tree.children)
    drawn = Parts(_arrays(groups["posterior"]) | _arrays(groups["posterior_details"]))
    shared = _arrays(groups["constant_data"])
    if settings["format"] in MIGRATIONS:
        MIGRATIONS[settings["format"]](settings, drawn, shared)
        settings["version"] = FIRST_VERSION
    if settings["shapes"] == "channel":
        from_channel_shapes(settings, drawn)

    size = drawn["density"].shape[:2]
    if any(array.shape[:2] != size for array in drawn.values()):
        raise ValueError("this saved fit is damaged: its parts have different numbers of draws")
    for name, shape in settings["empty"].items():
        drawn[name] = np.empty((*size, *shape))
    return Archive(settings["kind"], settings, drawn, shared, settings["version"])


def _load(path: str | PathLike) -> Any:
    """Read a whole netCDF file."""
    import xarray as xr

    with open(Path(path).expanduser(), "rb") as file:
        try:
            return xr.load_datatree(file, engine="h5netcdf")
        except (OSError, ValueError) as error:
            raise ValueError(
                f"{path} is not a saved fit: it is not a netCDF file, or it is damaged"
            ) from error


def _settings(tree: Any) -> Parts:
    """Read the settings, in which asking for an absent one is an error at any depth."""
    try:
        return json.loads(tree["constant_data"].attrs["spectral"], object_hook=Parts)
    except (KeyError, TypeError, IndexError, ValueError):
        raise ValueError(
            "this is not a fit that spectral saved with to_arviz, or it lacks its constant_data"
        ) from None


def _arrays(group: Any) -> Parts:
    """Give the arrays of one group."""
    return Parts({str(name): array.to_numpy() for name, array in group.data_vars.items()})
