"""Values as JSON. What JSON lacks is tagged, as in `{"$g6": "bytes", "value": "00ff"}`.

Nothing is pickled.
"""

import binascii
import json
import math
import sys
from collections.abc import Iterator
from typing import Any

TAG = "$g6"
_DEEPEST = 100
_ARRAY_CLASSES = {"numpy": ("ndarray", "generic"), "torch": ("Tensor",), "jax": ("Array",)}
_DTYPES = {
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
}
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def tagged(kind: str, value: Any) -> dict[str, Any]:
    return {TAG: kind, "value": value}


def kind_of(data: Any) -> Any:
    return data.get(TAG) if type(data) is dict else None


def library_of(value: Any) -> str | None:
    """Which array library `value` belongs to, if any. None of them is imported to find out."""
    for library, classes in _ARRAY_CLASSES.items():
        module = sys.modules.get(library)
        if module and any(isinstance(value, getattr(module, name, ())) for name in classes):
            return library
    return None


def encode(value: Any, depth: int = 0) -> Any:
    """`value` as JSON data. Raises `ValueError` for what has no such form."""
    if depth > _DEEPEST:
        raise ValueError(f"it is nested more than {_DEEPEST} deep")
    if value is None or type(value) in (bool, int, str):
        return value
    if isinstance(value, float):
        number = float.__float__(value)
        return number if math.isfinite(number) else tagged("float", str(number))
    if isinstance(value, int | str):
        return json.loads(json.dumps(value))  # A subclass, such as an enum, becomes its plain value.
    if isinstance(value, bytes | bytearray):
        return tagged("bytes", value.hex())
    if isinstance(value, complex):
        return tagged("complex", [encode(value.real), encode(value.imag)])
    if isinstance(value, list | tuple | set | frozenset | dict):
        return _encode_collection(value, depth + 1)
    if (library := library_of(value)) and (array := _encode_array(value, library)):
        return array
    if hasattr(value, "tolist") and type(value).__module__ != "builtins":
        return encode(value.tolist(), depth + 1)
    raise ValueError(f"it holds a value of type {type(value).__name__}")


def _encode_collection(value: Any, depth: int) -> Any:
    if isinstance(value, dict):
        pairs = [[encode(key, depth), encode(item, depth)] for key, item in value.items()]
        is_object = all(type(key) is str and key != TAG for key, _ in pairs)
        return {key: item for key, item in pairs} if is_object else tagged("dict", pairs)  # noqa: C416
    items = [encode(item, depth) for item in value]
    kind = next((kind for kind, made in _COLLECTIONS.items() if isinstance(value, made)), None)
    return tagged(kind, items) if kind else items


def _encode_array(value: Any, library: str) -> dict[str, Any] | None:
    """None for what is better compared as a list: masked arrays, text, objects and whole-number scalars."""
    import numpy

    dtype = str(value.dtype).removeprefix("torch.") if library == "torch" else value.dtype.name
    is_whole_scalar = isinstance(value, numpy.generic) and value.dtype.kind in "biu"
    if dtype not in _DTYPES or is_whole_scalar or hasattr(value, "mask"):
        return None
    if library == "torch":
        value = (value.float() if dtype == "bfloat16" else value).to_dense().numpy(force=True)
    array = numpy.asarray(value, _storage(dtype))
    content = binascii.b2a_base64(array.tobytes(), newline=False).decode()
    return {TAG: "array", "library": library, "dtype": dtype, "shape": list(array.shape), "base64": content}


def _storage(dtype: str) -> str:
    if dtype not in _DTYPES:
        raise ValueError(f"`{dtype}` is not one of the dtypes {', '.join(sorted(_DTYPES))}")
    return "float32" if dtype == "bfloat16" else dtype  # NumPy has no bfloat16.


def as_numpy(data: dict[str, Any]) -> tuple[Any, str]:
    """A tagged array's items and its dtype's name. It has `base64` and `shape`, or a nested `value`."""
    import numpy

    if "base64" in data:
        items = numpy.frombuffer(binascii.a2b_base64(data["base64"]), _storage(data["dtype"]))
        return items.reshape(data["shape"]), data["dtype"]
    written = numpy.array(decode(data["value"]))
    dtype = data.get("dtype", written.dtype.name)
    if written.dtype.kind not in "biufc":
        raise ValueError("an array holds only numbers")
    items = written.astype(_storage(dtype))
    if items.dtype.kind in "biu" and (items != written).any():
        raise ValueError(f"its items are not all {dtype} values")
    return items.reshape(data.get("shape", items.shape)), dtype


def decode(data: Any, library: str | None = "numpy") -> Any:
    """The value that `encode` gave `data` for. `library` makes the arrays that don't name their own; with
    None, all are NumPy's."""
    match kind_of(data):
        case None if isinstance(data, dict):
            return {key: decode(item, library) for key, item in data.items()}
        case None:
            return [decode(item, library) for item in data] if isinstance(data, list) else data
        case "float":
            return float(data["value"])
        case "complex":
            real, imaginary = decode(data["value"])
            return complex(real, imaginary)
        case "bytes":
            return bytes.fromhex(data["value"])
        case "dict":
            return dict(decode(data["value"], library))
        case "array":
            return _decode_array(data, library)
        case kind if kind in _COLLECTIONS:
            return _COLLECTIONS[kind](decode(data["value"], library))
    raise ValueError(f"`{TAG}` must be array, float, complex, bytes, dict, {', '.join(_COLLECTIONS)}")


def _decode_array(data: dict[str, Any], library: str | None) -> Any:
    items, dtype = as_numpy(data)
    if data.get("library", "numpy") not in _ARRAY_CLASSES:
        raise ValueError(f"`library` must be one of {', '.join(_ARRAY_CLASSES)}")
    match library and data.get("library", library):
        case "torch":
            torch = __import__("torch")
            return torch.tensor(items, dtype=getattr(torch, dtype))
        case "jax":
            return __import__("jax.numpy").numpy.asarray(items, dtype)
    return items.copy()


def parts(data: Any) -> Iterator[Any]:
    """`data` and everything inside it."""
    yield data
    if isinstance(data, list | dict) and kind_of(data) != "array":
        for item in data.values() if isinstance(data, dict) else data:
            yield from parts(item)


def loosened(data: Any) -> Any:
    """Results compare as JSON does where they can: a tuple is a list, and an integer key is text."""
    match kind_of(data):
        case "tuple":
            return list(data["value"])
        case "frozenset":
            return tagged("set", data["value"])
        case "dict" if all(type(key) in (str, int) and key != TAG for key, _ in data["value"]):
            members = {str(key): item for key, item in data["value"]}
            return members if len(members) == len(data["value"]) else data
    return data


def plain(data: Any) -> Any:
    """For a reader: arrays and tuples as lists, at any depth."""
    data = encode(as_numpy(data)[0].tolist()) if kind_of(data) == "array" else loosened(data)
    if isinstance(data, dict) and not kind_of(data):
        return {key: plain(item) for key, item in data.items()}
    return [plain(item) for item in data] if isinstance(data, list) else data


def brief(data: Any, width: int = 200) -> str:
    """JSON text, with tagged values as Python shows them."""
    text = _text(data, width)
    return text if len(text) <= width else f"{text[:width]}... ({len(text):,} characters)"


def _text(data: Any, width: int) -> str:
    if kind_of(data) == "array":
        items, dtype = as_numpy(data)
        if 0 < items.size <= width // 20 or items.ndim == 0:
            return f"array({items.tolist()}, dtype={dtype})"
        return f"array(shape={items.shape}, dtype={dtype}, starts={items.flat[: width // 40].tolist()})"
    if kind_of(data) == "tuple":
        return f"({_text(data['value'], width)[1:-1]}{',' * (len(data['value']) == 1)})"
    if kind_of(data):
        return ascii(decode(data, None))
    if isinstance(data, dict):
        return f"{{{', '.join(f'{json.dumps(key)}: {_text(item, width)}' for key, item in data.items())}}}"
    if isinstance(data, list):
        return f"[{', '.join(_text(item, width) for item in data)}]"
    return json.dumps(data, allow_nan=False)
