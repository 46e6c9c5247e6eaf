"""The header of a safetensors file, and the index of a model that has several."""

from functools import partial

from catalog.core import limits
from catalog.core.documents import FileProblem, WeightIndex, Weights
from catalog.core.repairs import Repairs
from catalog.core.tensors import may_be_token_table
from catalog.formats.guards import check_bytes
from catalog.formats.json.shapes import expect_id, expect_list, expect_object, expect_text, member
from catalog.formats.json.strict import load_object, plain, read_json
from catalog.formats.registry import OpenFile, parser
from catalog.formats.wrong_content import refuse_wrong_content

_LENGTH_BYTES = 8


@parser("safetensors")
def read_safetensors(file: OpenFile) -> Weights:
    window = file.window
    start = window.head(_LENGTH_BYTES + 1)
    if not start:
        raise FileProblem("the file is empty")
    if start[_LENGTH_BYTES:] not in (b"{", b""):
        refuse_wrong_content(window.data)
        raise FileProblem("not a safetensors file: no JSON header follows its first 8 bytes")
    length = int.from_bytes(start[:_LENGTH_BYTES], "little")
    check_bytes("the header", length, limits.SAFETENSORS_HEADER_BYTES)
    end = _LENGTH_BYTES + length
    if end > window.size or len(header := window.head(end)) < end:
        raise FileProblem(f"byte {window.size:,}: the file is cut off within its header")
    try:
        return read_json(header[_LENGTH_BYTES:], partial(_parse_header, end))
    except FileProblem as problem:
        raise FileProblem(f"in the header, {problem}", line=problem.line) from None


def _parse_header(data_start: int, data: bytes, repairs: Repairs) -> Weights:
    tensors = load_object(data, repairs)
    shapes = {
        name: _shape(tensor, member("", name), repairs)
        for name, tensor in tensors.items()
        if may_be_token_table(name)
    }
    return Weights(
        shapes={name: shape for name, shape in shapes.items() if len(shape) == 2},
        end=data_start + max(map(_data_end, tensors.values()), default=0),
    )


def _data_end(tensor: object) -> int:
    match tensor:
        case {"data_offsets": [_, int(end)]}:
            return end
    return 0


def _shape(tensor: object, key: str, repairs: Repairs) -> tuple[int, ...]:
    sizes = expect_list(expect_object(tensor, key).get("shape"), f"{key}.shape")
    return tuple(expect_id(size, f"{key}.shape", repairs) for size in sizes)


@parser("safetensors_index")
def read_weight_index(file: OpenFile) -> WeightIndex:
    return read_json(file.data, _parse_index)


def _parse_index(data: bytes, repairs: Repairs) -> WeightIndex:
    values = load_object(data, repairs)
    shards = [
        expect_text(shard, member("weight_map", name))
        for name, shard in expect_object(values.pop("weight_map", None), "weight_map").items()
        if may_be_token_table(name)
    ]
    return WeightIndex(values=plain(values, repairs), shards=tuple(dict.fromkeys(shards)))
