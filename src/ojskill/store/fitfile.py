"""A fit as one netCDF file. docs/reference/commands.md describes the groups."""

import io
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ojskill.data import Dataset, History
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted, Origin
from ojskill.fits.fitting import percentiles_of, without_users
from ojskill.fits.identity import released_identity
from ojskill.fits.people import People
from ojskill.model.groups import Groups, plain
from ojskill.model.posterior import Posterior
from ojskill.model.regression import Regression
from ojskill.model.uptake import Uptake
from ojskill.store.datasets import catalogue_from, catalogue_variables, history_from, history_variables, texts
from ojskill.store.files import FilePath, check_output, write_whole

FORMAT_VERSION = 4

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_PACKING = {"compression": "gzip", "compression_opts": 1, "shuffle": True, "fletcher32": True}
_OPTIONAL_ATTRIBUTES: dict[str, Any] = {"identity": "", "built_on": "", "updated_on": "", "updated_users": 0}
_OF_ORIGIN = ("bank_of", "credit", *_OPTIONAL_ATTRIBUTES)
_REPEATING_TEXTS = ("contest", "tags", "rounds")


def check_path(path: FilePath) -> None:
    check_output(path, kind="fit", signature=_SIGNATURE)
    # A file that HDF5 cannot open is probably a fit that was cut short, so it may be overwritten.
    with suppress(OSError), h5py.File(path, "r", locking=False) as file:
        if len(file) and "ojskill_format" not in file.attrs:
            raise InputError(f"{path} exists and is not a fit, so it was left alone. Choose another name.")


def save(members: People, path: FilePath) -> None:
    """Write a fit with its members."""
    import h5netcdf

    check_path(path)
    fitted = members.fitted
    groups = {**members.posterior.groups(), **fitted.uptake.groups(), **_data_groups(members)}
    groups |= fitted.regression.groups() if fitted.regression and not fitted.regression_scale else {}
    if any("user" in dimensions for dimensions, _ in groups["posterior"].values()):
        groups["posterior"] = {**groups["posterior"], "user": (("user",), members.history.users)}
    # Built in memory, since HDF5 does not survive a full disk.
    content = io.BytesIO()
    with h5netcdf.File(content, "w") as file:
        file.attrs["ojskill_format"] = FORMAT_VERSION
        file.attrs["model"], file.attrs["labels"] = fitted.model, fitted.labels
        for name in _OF_ORIGIN:
            file.attrs[name] = getattr(fitted.origin, name)
        for name, variables in groups.items():
            _write_group(file.create_group(name), _coded(variables))
    write_whole(path, content.getvalue())


def _coded(variables: Mapping[str, tuple[tuple[str, ...], NDArray[Any]]]) -> dict[str, tuple[tuple[str, ...], Any]]:
    """HDF5 cannot compress texts, so a column with few distinct ones is stored as positions in a list of them."""
    coded = dict(variables)
    for name, (axes, values) in variables.items():
        if name in _REPEATING_TEXTS and values.dtype == object:
            texts, codes = np.unique(values, return_inverse=True)
            coded |= {name: (axes, codes.astype(np.int32)), f"{name}_texts": ((f"{name}_text",), texts)}
    return coded


def _write_group(group: Any, variables: Mapping[str, tuple[tuple[str, ...], NDArray[Any]]]) -> None:
    sizes = {axis: size for axes, values in variables.values() for axis, size in zip(axes, values.shape, strict=True)}
    group.dimensions = sizes
    for axis in sizes.keys() & {"chain", "draw"}:
        group.create_variable(axis, (axis,), data=np.arange(sizes[axis]))
    for name, (axes, values) in variables.items():
        stored = values.astype(np.int8) if values.dtype == bool else values
        if values.dtype != object and axes and values.size:
            group.create_variable(name, axes, data=stored, **_PACKING)
        else:
            dtype = h5py.string_dtype() if values.dtype == object else stored.dtype
            group.create_variable(name, axes, dtype=dtype, data=stored).attrs["crc32"] = _crc32(stored)


def _crc32(values: NDArray[Any]) -> int:
    """HDF5's own checksum covers only arrays of numbers, so texts and scalars carry this one as an attribute."""
    return zlib.crc32("\0".join(values).encode() if values.dtype == object else values.tobytes())


def _data_groups(members: People) -> Groups:
    fitted = members.fitted
    return {
        "problems": {
            **catalogue_variables(members.catalogue),
            "solvers": (("problem",), fitted.solvers),
            "offered": (("problem",), fitted.offered),
        },
        "history": history_variables(members.history),
        "about": {
            "notes": (("note",), texts(fitted.origin.notes)),
            "skill_percentiles": (("percentile",), fitted.skill_percentiles),
        },
    }


def load(path: FilePath) -> People:
    """Read a fit, and return its members, who hold it."""
    try:
        with Path(path).open("rb") as file:
            signature = file.read(len(_SIGNATURE))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. `ojskill fit SOLVES -o FILE` makes a fit.") from None
    not_a_fit = InputError(f"{path} is not a fit. Make one with `ojskill fit SOLVES -o FILE`.")
    if signature != _SIGNATURE:
        raise not_a_fit
    try:
        # netCDF is HDF5, and h5py reads it ten times as fast as h5netcdf does.
        with h5py.File(path, "r", locking=False) as file:
            if "ojskill_format" not in file.attrs:
                raise not_a_fit
            if (version := int(np.ravel(file.attrs["ojskill_format"])[0])) > FORMAT_VERSION:
                raise InputError(
                    f"{path} is in format {version}, and this ojskill reads up to {FORMAT_VERSION}. Upgrade ojskill."
                )
            groups, attributes = {name: _read_group(group) for name, group in file.items()}, dict(file.attrs)
            if version == 1:
                from ojskill.store.migration import as_format_2

                groups, attributes = as_format_2(groups, attributes)
            elif version == 2 and attributes["bank_of"]:
                from ojskill.store.migration import bank_attributes_of_format_2

                attributes = bank_attributes_of_format_2(attributes)
            attributes = _OPTIONAL_ATTRIBUTES | attributes
            attributes["updated_users"] = int(np.ravel(attributes["updated_users"])[0])
            return _from_groups(groups, attributes, version)
    except (OSError, KeyError, ValueError, TypeError, RuntimeError, AttributeError):
        raise InputError(f"{path} is damaged or cut short. Copy it again, or run `ojskill fit` again.") from None


def _read_group(group: Any) -> dict[str, tuple[tuple[str, ...], NDArray[Any]]]:
    """Read a group's variables. Its dimensions and coordinates are only for other programs, and are left out."""
    # Going through `group.items()` would take a fifth longer, for a bank's 200 small variables.
    ids = {name.decode(): h5py.h5d.open(group.id, name) for name in group.id}
    variables = {name: h5py.Dataset(id, readonly=True) for name, id in ids.items() if not h5py.h5ds.is_scale(id)}
    arrays = {name: _read_variable(variable) for name, variable in variables.items()}
    for name in _REPEATING_TEXTS:
        if f"{name}_texts" in arrays:
            arrays[name] = arrays.pop(f"{name}_texts")[arrays[name]]
    return {name: ((), values) for name, values in arrays.items()}


def _read_variable(variable: Any) -> NDArray[Any]:
    # HDF5 reads a chunk that a damaged index has lost as zeros, with no checksum. Asking for it by place raises.
    for chunk in variable.iter_chunks() if variable.chunks and variable.size else ():
        variable.id.read_direct_chunk(tuple(axis.start for axis in chunk))
    values = np.asarray(variable.asstr()[()] if variable.dtype == object else variable[()])
    if not variable.chunks and "crc32" in variable.attrs and variable.attrs["crc32"] != _crc32(values):
        raise ValueError(f"{variable.name} fails its checksum")
    return values


def _posterior(model: str, groups: Groups, history: History) -> Posterior:
    # Each model's kernels take time to load, so only the one that is needed is imported.
    if model == "joint":
        from ojskill.model.composed.posterior import JointPosterior

        return JointPosterior.from_groups(groups, history)
    from ojskill.model.fixed import FixedPosterior

    return FixedPosterior.from_groups(groups)


def _from_groups(groups: Groups, attributes: dict[str, Any], version: int) -> People:
    stored = plain(groups)
    problems, about = stored["problems"], stored["about"]
    data = Dataset(catalogue_from(stored), history_from(stored), tuple(about["notes"]))
    percentiles = about["skill_percentiles"]
    if "layout" in groups:  # the catalogue is the home of the rounds, and a layout's own copy may lack some
        groups = {**groups, "layout": {**groups["layout"], "rounds": (("problem",), data.catalogue.rounds)}}
    if version < 3 and attributes["model"] == "joint":
        from ojskill.store.migration import joint_of_format_1, joint_of_format_2

        posterior: Posterior = (
            joint_of_format_1(groups, data) if version == 1 else joint_of_format_2(groups, data.catalogue, data.history)
        )
        percentiles = percentiles_of(posterior) if len(data.history) else percentiles
    else:
        posterior = _posterior(attributes["model"], groups, data.history)
    attributes["identity"] = attributes["identity"] or released_identity(data)
    fitted = Fitted(
        model=attributes["model"],
        catalogue=data.catalogue,
        posterior=without_users(posterior),
        uptake=Uptake.from_groups(groups, data.catalogue),
        labels=attributes["labels"],
        solvers=problems["solvers"],
        offered=problems["offered"].astype(bool),
        skill_percentiles=percentiles,
        origin=Origin(data.notes, **{name: attributes[name] for name in _OF_ORIGIN}),
        regression=Regression.from_stored(stored),
    )
    return People(fitted, data.history, posterior)
