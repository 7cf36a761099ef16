"""Machine instructions that numba has no name for. LLVM maps each onto the processor at hand."""

from typing import Any

from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils

BLOCK = 32  # states that `count_block` counts at once
STRIP, MOST_LISTED = 8 * BLOCK, 255  # the states, and the rows, that `count_strip` counts at once
WIDE_POPCOUNT = bool(binding.get_host_cpu_features().get("avx512vpopcntdq"))
LANES = 16  # signatures that `disjoint_lanes` tests at once
_BYTE, _HALF, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)
intrinsic: Any = extending.intrinsic  # callers leave out the first argument, the typing context


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


def _load(builder: Any, address: Any, element: Any, lanes: int) -> Any:
    vector = ir.VectorType(element, lanes)
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)


def _spread(builder: Any, value: Any, lanes: int) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, lanes), None)
    first = builder.insert_element(empty, value, _HALF(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_HALF, lanes), None))


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """The number of set bits."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The place of the lowest set bit."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(
        args[0], cgutils.false_bit
    )


@intrinsic
def take_number(_: Any, counter: Any) -> Any:
    """Return `counter[0]` and add one to it, atomically."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = _address(context, builder, counter, args[0], _WORD(0))
        return builder.atomic_rmw("add", address, _WORD(1), "monotonic")

    return types.int64(counter), build


@intrinsic
def is_raised(_: Any, flag: Any) -> Any:
    """Whether `flag[0]` is set, read afresh each time, since another thread sets it."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = _address(context, builder, flag, args[0], _WORD(0))
        return builder.icmp_signed("!=", builder.load_atomic(address, "monotonic", 8), _WORD(0))

    return types.boolean(flag), build


@intrinsic
def rows_in_state(_: Any, codes: Any, word: Any, state: Any) -> Any:
    """Bit i says whether `codes[64 * word + i] == state`."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = _address(context, builder, codes, args[0], builder.mul(args[1], _WORD(64)))
        wanted = _spread(builder, builder.trunc(args[2], _BYTE), 64)
        equal = builder.icmp_unsigned("==", _load(builder, address, _BYTE, 64), wanted)
        return builder.bitcast(equal, _WORD)

    return types.int64(codes, types.int64, types.int64), build


@intrinsic
def disjoint_lanes(_: Any, signatures: Any, start: Any, mask: Any) -> Any:
    """Bit i, for i below LANES, says whether `signatures[start + i] & mask == 0`."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        values = _load(builder, _address(context, builder, signatures, *args[:2]), _WORD, LANES)
        shared = builder.and_(values, _spread(builder, args[2], LANES))
        clear = builder.icmp_unsigned("==", shared, ir.Constant(shared.type, None))
        return builder.zext(builder.bitcast(clear, ir.IntType(LANES)), _WORD)

    return types.int64(signatures, types.int64, types.int64), build


def _count_block(context: Any, builder: Any, signature: Any, args: Any) -> None:
    def address(array: int, index: Any) -> Any:
        return _address(context, builder, signature.args[array], args[array], index)

    vector = ir.VectorType(_WORD, BLOCK)
    ctpop = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(vector, [vector]), f"llvm.ctpop.v{BLOCK}i64"
    )
    out = address(5, _WORD(0))
    total = cgutils.alloca_once_value(builder, _load(builder, out, _WORD, BLOCK))
    with cgutils.for_range(builder, args[4], start=args[3]) as loop:
        word = builder.zext(builder.load(address(1, loop.index)), _WORD)
        mask = _spread(builder, builder.load(address(2, loop.index)), BLOCK)
        states = _load(builder, address(0, builder.mul(word, _WORD(BLOCK))), _WORD, BLOCK)
        found = builder.call(ctpop, [builder.and_(states, mask)])
        if len(args) > 6:
            found = builder.mul(found, _spread(builder, builder.load(address(6, word)), BLOCK))
        builder.store(builder.add(builder.load(total), found), total)
    builder.store(builder.load(total), builder.bitcast(out, vector.as_pointer()), align=1)


@intrinsic
def count_block(_: Any, bits: Any, words: Any, masks: Any, start: Any, stop: Any, out: Any) -> Any:
    """For s below BLOCK, add to `out[s]` the set bits of `bits[words[e], s] & masks[e]`, over e."""
    return types.none(bits, words, masks, types.int64, types.int64, out), _count_block


@intrinsic
def weigh_block(
    _: Any, bits: Any, words: Any, masks: Any, start: Any, stop: Any, out: Any, weights: Any
) -> Any:
    """`count_block`, with each bit of a word counting `weights[word]` times."""
    return types.none(bits, words, masks, types.int64, types.int64, out, weights), _count_block


def _count_strip(context: Any, builder: Any, signature: Any, args: Any) -> None:
    """Each bit is added to a counter of four bits, and those to bytes before they can overflow."""

    def address(array: int, index: Any) -> Any:
        return _address(context, builder, signature.args[array], args[array], index)

    vector, rows_to_a_nibble = ir.VectorType(_WORD, BLOCK // 8), _WORD(15)
    strides = context.make_array(signature.args[0])(context, builder, args[0]).strides
    stride = builder.extract_value(strides, 0)

    def add(counter: Any, bits: Any, shift: int, mask: int) -> None:
        part = builder.and_(builder.lshr(bits, vector(shift)), vector(mask * 0x0101010101010101))
        builder.store(builder.add(builder.load(counter), part), counter)

    totals = [cgutils.alloca_once_value(builder, vector(0)) for _ in range(8)]
    with cgutils.for_range_slice(builder, args[2], args[3], rows_to_a_nibble) as (first, _):
        nibbles = [cgutils.alloca_once_value(builder, vector(0)) for _ in range(4)]
        last = builder.add(first, rows_to_a_nibble)
        last = builder.select(builder.icmp_signed("<", last, args[3]), last, args[3])
        with cgutils.for_range(builder, last, start=first) as loop:
            row = builder.zext(builder.load(address(1, loop.index)), _WORD)
            bits = _load(builder, address(0, builder.mul(row, stride)), _WORD, vector.count)
            for bit, counter in enumerate(nibbles):
                add(counter, bits, bit, 0x11)
        for bit, counter in enumerate(totals):
            add(counter, builder.load(nibbles[bit % 4]), bit & 4, 0x0F)
    for bit, counter in enumerate(totals):
        out = builder.bitcast(address(4, _WORD(bit * BLOCK)), vector.as_pointer())
        builder.store(builder.load(counter), out, align=1)


@intrinsic
def count_strip(_: Any, strip: Any, listed: Any, start: Any, stop: Any, out: Any) -> Any:
    """Set `out[BLOCK * b + s]` to how many of `strip[listed[start:stop], s]` have bit b."""
    return types.none(strip, listed, types.int64, types.int64, out), _count_strip


@intrinsic
def move_rows(_: Any, array: Any, source: Any, target: Any, count: Any) -> Any:
    """`array[target : target + count] = array[source : source + count]`; the two may overlap."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        stride = builder.extract_value(view.strides, 0)
        data = builder.bitcast(view.data, _BYTE.as_pointer())
        start, to = (builder.gep(data, [builder.mul(row, stride)]) for row in args[1:3])
        cgutils.raw_memmove(builder, to, start, args[3], stride)

    return types.none(array, types.int64, types.int64, types.int64), build
