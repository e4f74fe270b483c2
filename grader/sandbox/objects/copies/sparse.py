"""SciPy's sparse matrices and arrays. Their indices are checked, since SciPy's C code trusts them."""

from typing import Any

from grader.core.codec import Builders, CodecError
from grader.sandbox.objects.copies import arrays
from grader.sandbox.objects.copies.standard import MAX_ITEMS, Parts

_COMPRESSED = ("csr", "csc", "bsr")
_LAYOUTS = (*_COMPRESSED, "dia", "coo", "lil", "dok")
_TYPES = frozenset(f"{layout}_{family}" for layout in _LAYOUTS for family in ("matrix", "array"))


def parts(value: Any) -> Parts | None:
    if (name := type(value).__name__) not in _TYPES:
        return None
    if value.format in _COMPRESSED:
        return "sparse", (name, value.shape, value.data, value.indices, value.indptr)
    if value.format == "dia":
        return "sparse", (name, value.shape, value.data, value.offsets)
    listed = value.tocoo()
    return "sparse", (name, value.shape, listed.data, *listed.coords)


def _matrix(name: str, shape: tuple[int, ...], data: Any, *indices: Any) -> Any:
    import scipy.sparse

    if name not in _TYPES or (name.startswith("lil") and shape[0] > MAX_ITEMS):
        raise CodecError
    for part in (data, *indices):
        arrays.checked(part)
    layout, kind = name[:3], getattr(scipy.sparse, name)
    if layout in _COMPRESSED:
        (matrix := kind((data, *indices), shape)).check_format(full_check=True)
        is_sound = (matrix.indptr[:-1] <= matrix.indptr[1:]).all()
    elif layout == "dia":
        matrix = kind((data, *indices), shape)
        is_sound = all(abs(offset) <= max(shape) for offset in matrix.offsets.tolist())
    else:
        matrix, is_sound = kind(scipy.sparse.coo_array((data, indices), shape)), True
    if not is_sound:
        raise CodecError
    return matrix


BUILDERS: Builders = {"sparse": _matrix}


def is_mutable(value: object) -> bool:
    return type(value).__name__ in _TYPES


def refill(target: Any, changed: Any) -> None:
    vars(target).update(vars(changed))
